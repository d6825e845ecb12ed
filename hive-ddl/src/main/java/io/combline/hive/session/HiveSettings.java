package io.combline.hive.session;

import io.combline.core.util.Secrets;
import org.jspecify.annotations.Nullable;

/**
 * How to reach HiveServer2.
 *
 * @param user null for the URL's, else the operating system's
 */
public record HiveSettings(String url, @Nullable String user, @Nullable String password) {
  /** The URL without its passwords. */
  @Override
  public String toString() {
    return Secrets.hideInUrl(url, ';');
  }

  /** A message of the driver or the server, which may quote the URL, without passwords. */
  String redact(String message) {
    return Secrets.hideIn(message, url, ';', password);
  }
}
