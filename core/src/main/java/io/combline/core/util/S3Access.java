package io.combline.core.util;

import java.util.Map;
import java.util.regex.Pattern;

/** What storage and Iceberg's warehouse both need to know of Hadoop's client for S3. */
public final class S3Access {
  /**
   * These must suit this process, and not the cluster's jobs. By default the rows would wait in
   * temporary files that every local user can read, and retries would not tell the user why.
   */
  public static final Map<String, String> OVERRIDES =
      Map.of(
          "fs.s3a.create.conditional.enabled", "true",
          "fs.s3a.fast.upload.buffer", "bytebuffer",
          "fs.s3a.multipart.size", "8M",
          "fs.s3a.fast.upload.active.blocks", "2",
          "fs.s3a.attempts.maximum", "2",
          "fs.s3a.retry.limit", "1");

  private static final Pattern DENIED = Pattern.compile("AccessDenied|NoAuthWithAWS|NoAwsCred");

  private S3Access() {}

  /**
   * Returns what the user can do about a failure.
   *
   * @param key the config's key that names the bucket
   */
  public static String fixFor(String failure, String key) {
    if (failure.contains("NoSuchBucket")) {
      return "Create the bucket, or correct its name in " + key + ".";
    }
    return DENIED.matcher(failure).find()
        ? "Check fs.s3a.access.key and fs.s3a.secret.key in HADOOP_CONF_DIR, or the role in use, and that they may list the bucket and get, put and delete its objects."
        : "Check that the store is up, and fs.s3a.endpoint and fs.s3a.endpoint.region in HADOOP_CONF_DIR.";
  }
}
