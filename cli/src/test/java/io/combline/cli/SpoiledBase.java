package io.combline.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Alters every Parquet file of a local storage until it is closed. The lengths stay, so only a
 * reader notices. A target that loads a table meanwhile therefore has it copied again.
 */
final class SpoiledBase implements AutoCloseable {
  private final List<Path> files;

  SpoiledBase(Project project) {
    try (Stream<Path> all = Files.walk(Path.of(project.storageFolder()))) {
      files = all.filter(file -> file.toString().endsWith(".parquet")).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    flipABit();
  }

  private void flipABit() {
    try {
      for (Path file : files.stream().filter(Files::exists).toList()) {
        byte[] bytes = Files.readAllBytes(file);
        bytes[0] ^= 1;
        Files.write(file, bytes);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    flipABit();
  }
}
