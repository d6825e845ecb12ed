package io.combline.hive.session;

import io.combline.core.model.Password;
import io.combline.core.util.Secrets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Says how to reach HiveServer2.
 *
 * @param user null to use the URL's user, or else the operating system's
 */
public record HiveSettings(String url, @Nullable String user, @Nullable Password password) {
  /** Returns the URL without its passwords. */
  @Override
  public String toString() {
    return Secrets.hideInUrl(url, ';');
  }

  /** Removes the passwords from a message of the driver or the server, which may quote the URL. */
  String redact(String message) {
    return Objects.requireNonNullElse(password, Password.NONE)
        .hideIn(Secrets.hideIn(message, url, ';'));
  }
}
