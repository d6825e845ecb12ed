package io.combline.cli.config;

import io.combline.core.ComblineException;
import io.combline.core.model.Password;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A password that is read from its file for each connection, so that it can be rotated. */
final class FilePassword implements Password {
  private static final Logger LOG = LoggerFactory.getLogger(FilePassword.class);

  private final Path file;
  private final Set<String> values = new HashSet<>();
  private String latest;
  private boolean unreadable;

  FilePassword(Path file) {
    this.file = file;
    this.latest = ValueFile.read(file);
    values.add(latest);
    warnOfSpace(latest);
  }

  /**
   * A space may well belong to a password, but nobody sees it, and a failed login cannot say so.
   */
  private void warnOfSpace(String password) {
    if (!password.equals(password.strip())) {
      LOG.warn(
          "The text of {} begins or ends with white space, which counts as part of the password.",
          file);
    }
  }

  @Override
  public synchronized String value() {
    try {
      String now = ValueFile.read(file);
      if (!now.equals(latest)) {
        LOG.info("The password in {} has changed. New connections use it.", file);
        warnOfSpace(now);
      }
      latest = now;
      values.add(now);
      unreadable = false;
    } catch (ComblineException e) {
      // The file is missing or empty for a moment while some programs replace it.
      if (!unreadable) {
        LOG.warn("The last password stays in use. The config {}", e.summary());
      }
      unreadable = true;
    }
    return latest;
  }

  /** The longest value goes first, since a new password often has the old one as a part. */
  @Override
  public synchronized String hideIn(String message) {
    String hidden = message;
    for (String value :
        values.stream().sorted(Comparator.comparingInt(String::length).reversed()).toList()) {
      hidden = Password.of(value).hideIn(hidden);
    }
    return hidden;
  }

  /** Only the path counts, so a new password is not a change of the config. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FilePassword password && file.equals(password.file);
  }

  @Override
  public int hashCode() {
    return file.hashCode();
  }

  @Override
  public String toString() {
    return "${file:" + file + "}";
  }
}
