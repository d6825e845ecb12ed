package io.combline.hdfs.io;

import io.combline.core.ComblineException;
import io.combline.core.util.S3Access;
import java.util.regex.Pattern;

/** Turns a file system's failure into an error that gives the path, the cause and the fix. */
final class StorageErrors {
  private static final Pattern HELP_LINK = Pattern.compile(";? For more details see.*");
  private static final Pattern NOT_LOGGED_IN =
      Pattern.compile("GSS initiate|cannot authenticate|authentication is not enabled");
  private static final Pattern FULL =
      Pattern.compile(
          "No space left|QuotaExceeded|quota exceeded|could only be written to|StorageFull");

  private StorageErrors() {}

  static Throwable rootCause(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null ? failure : rootCause(cause);
  }

  static ComblineException failure(String verb, Object path, Throwable cause) {
    String reason = String.valueOf(rootCause(cause).getMessage()).lines().findFirst().orElse("");
    return ComblineException.outside(
        "Cannot %s %s: %s\n%s"
            .formatted(
                verb,
                path,
                HELP_LINK.matcher(reason).replaceFirst(""),
                StorageUrl.isS3(path.toString()) ? s3Fix(cause.toString()) : fix(cause.toString())),
        cause);
  }

  private static String fix(String failure) {
    if (NOT_LOGGED_IN.matcher(failure).find()) {
      return Kerberos.FIX;
    }
    if (FULL.matcher(failure).find()) {
      return "Free some space in the storage, or raise its quota. Nothing is lost.";
    }
    return failure.contains("Permission denied")
        ? "Run `combline check` for the permissions that it needs."
        : "Check that the file system is up and that storage names it.";
  }

  private static String s3Fix(String failure) {
    return FULL.matcher(failure).find() ? fix(failure) : S3Access.fixFor(failure, "storage");
  }
}
