package io.combline.extractor.testing;

import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import java.nio.file.Path;

/** The MySQL 9 of the tests that start one. */
public final class MySql9 {
  private MySql9() {}

  /** Without it the test is aborted, or fails in CI. */
  public static Path home() {
    String home = System.getProperty("combline.mysql9.home", "");
    if (home.isBlank()) {
      String message = "Set -Dcombline.mysql9.home to the folder that holds MySQL 9's bin/mysqld";
      return Boolean.parseBoolean(System.getenv("CI")) ? fail(message) : abort(message);
    }
    return Path.of(home);
  }
}
