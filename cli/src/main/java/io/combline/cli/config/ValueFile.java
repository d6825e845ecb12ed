package io.combline.cli.config;

import io.combline.core.ComblineException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads the file that a {@code ${file:PATH}} in the config names. No error quotes its text. */
final class ValueFile {
  private ValueFile() {}

  /**
   * Returns the text, without the byte order mark and the blank lines at its end that editors add.
   */
  static String read(Path file) {
    String text;
    try {
      text = Files.readString(file).replaceAll("\\A\uFEFF|[\r\n]\\s*\\z", "");
    } catch (NoSuchFileException e) {
      throw unusable(file, "it does not exist", "Create it, or correct the path.");
    } catch (AccessDeniedException e) {
      throw unusable(
          file,
          "reading it is not permitted",
          "Let the user " + System.getProperty("user.name") + " read it.");
    } catch (CharacterCodingException e) {
      throw unusable(file, "it is not UTF-8", "Save it as UTF-8.");
    } catch (IOException e) {
      throw unusable(
          file, "it cannot be read: " + e.getMessage(), "Name a file that holds the value.");
    }
    if (text.isEmpty()) {
      throw unusable(file, "it is empty", "Write the value into it.");
    }
    return text;
  }

  private static ComblineException unusable(Path file, String cause, String fix) {
    return ComblineException.user("names the file %s, but %s.\n%s".formatted(file, cause, fix));
  }
}
