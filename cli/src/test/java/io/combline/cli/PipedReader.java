package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.sandbox.TestServers;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Trino or PyIceberg in a process of its own, which answers each line that it is sent. */
final class PipedReader implements AutoCloseable {
  private static final Map<String, String> HIVE_TYPES =
      Map.of("real", "float", "varbinary", "binary");

  private final Path log = TestServers.newFolder("reader").resolve("reader.log");
  private final Process process;

  private PipedReader(String... command) throws IOException {
    process = new ProcessBuilder(command).redirectError(log.toFile()).start();
  }

  /** It takes SQL. */
  static PipedReader trino() throws IOException {
    return new PipedReader(
        "../sandbox/trino/run",
        TestServers.trinoHome().toString(),
        "-XX:TieredStopAtLevel=1",
        "-Duser.timezone=Europe/Berlin");
  }

  /** It takes a table's name. */
  static PipedReader pyIceberg(String restCatalog) throws IOException {
    return new PipedReader(
        TestServers.pyIcebergHome().resolve("bin/python3").toString(),
        "src/test/resources/read-iceberg.py",
        restCatalog);
  }

  /** Returns the names of the columns, their types, and then the rows. */
  List<List<String>> ask(String question) {
    try {
      BufferedWriter out = process.outputWriter();
      out.write(question + "\n");
      out.flush();
      List<List<String>> lines = new ArrayList<>();
      while (true) {
        String line = process.inputReader().readLine();
        assertThat(line).as("%s, with the log %s", question, log).doesNotStartWith("FAILED");
        if (line.startsWith("OK")) {
          return lines;
        }
        lines.add(Copies.decode(line));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns how the answer to a question differs from the source's table. */
  List<String> differences(Copies.Pair pair, String question) {
    List<List<String>> lines = ask(question);
    return Lake.differences(
        pair,
        lines.get(0),
        lines.get(1).stream().map(type -> HIVE_TYPES.getOrDefault(type, type)).toList(),
        lines.subList(2, lines.size()));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
