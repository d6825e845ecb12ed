package io.combline.hive.ddlscan;

import io.combline.core.ComblineException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/** Reads the files that users give to ddlscan. */
public final class TextFiles {
  private TextFiles() {}

  /**
   * Reads one name from each line. A {@code #} at the start of a line or after a space begins a
   * comment.
   */
  public static List<String> tableNames(Path file) {
    return read(file)
        .lines()
        .map(line -> line.replaceFirst("(^|\\s)#.*", "").strip())
        .filter(line -> !line.isEmpty())
        .toList();
  }

  /** Returns a file's text, with LF line ends and no byte order mark. */
  static String read(Path file) {
    try {
      return Files.readString(file).replaceFirst("^\uFEFF", "").replaceAll("\r\n?", "\n");
    } catch (NoSuchFileException e) {
      throw ComblineException.user("Cannot read " + file + ": there is no such file.");
    } catch (CharacterCodingException e) {
      throw ComblineException.user("Cannot read " + file + ": it is not UTF-8.\nSave it as UTF-8.");
    } catch (IOException e) {
      throw ComblineException.user("Cannot read " + file + ": " + e);
    }
  }
}
