package io.combline.hdfs.io;

import io.combline.core.ComblineException;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says which addresses can be the config's {@code storage}. */
public final class StorageUrl {
  /** These can create a file only if it is absent, which is what makes a commit. */
  private static final Set<String> SCHEMES =
      Set.of("hdfs", "viewfs", "webhdfs", "swebhdfs", "file", S3FileIO.SCHEME);

  private static final Pattern SCHEME = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*):");

  private StorageUrl() {}

  /** Returns the address as Hadoop spells it, and throws if Combline cannot keep files there. */
  public static String parse(String typed) {
    String location = typed.strip();
    Matcher prefix = SCHEME.matcher(location);
    if (!prefix.lookingAt()) {
      return location;
    }
    String scheme = prefix.group(1).toLowerCase(Locale.ROOT);
    String rest = location.substring(prefix.end());
    if (scheme.startsWith("s3") && rest.matches("//[^/]*:.*@.*")) {
      throw ComblineException.user(
          "the address holds a key, which Hive would show to everyone.\n"
              + "Write it like s3a://bucket/combline, and set fs.s3a.access.key and fs.s3a.secret.key in HADOOP_CONF_DIR.");
    }
    requireSupported(scheme);
    return scheme + ":" + rest;
  }

  static void requireSupported(String scheme) {
    if (!SCHEMES.contains(scheme)) {
      throw ComblineException.user(
          scheme.startsWith("s3")
              ? "Combline reaches S3 by Hadoop's S3A client.\nWrite the address like s3a://bucket/combline"
              : "Combline cannot store files on %s://, since it is not known to refuse a second create of a file.\nUse hdfs://, s3a:// or file://."
                  .formatted(scheme));
    }
  }

  public static boolean isS3(String location) {
    return location.startsWith(S3FileIO.SCHEME + ":");
  }
}
