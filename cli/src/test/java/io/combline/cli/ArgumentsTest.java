package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.cli.output.Console;
import io.combline.core.spi.Progress;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArgumentsTest {
  @TempDir Path folder;

  private static Outcome run(String... args) {
    return new Running(List.of(args), "", Map.of()).await();
  }

  @Test
  void theConfigMayComeBeforeTheCommand() {
    String file = folder.resolve("other.yaml").toString();
    assertThat(run("-c", file, "status").expect(2).err()).contains("There is no config " + file);
    assertThat(run("-c", file, "ddlscan", "-db", "a", "-template", "ddl-mysql-hive-0.10.vm").err())
        .contains("There is no config " + file);
    run("--config=" + file, "init", "mysql://db1/shop").expect(0);
    assertThat(Path.of(file)).content().contains("jdbc:mysql://db1/shop");
    assertThat(run("-c", file, "status", "-c", "later.yaml").expect(2).err())
        .contains("later.yaml");
    assertThat(run("status").expect(2).err()).contains("There is no config combline.yaml");
  }

  @Test
  void sqlTakesItsStatementWithoutAnOption() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("combline.yaml"),
            """
            sources.main.url: mysql://etl@127.0.0.1/shop
            targets.dwh: {url: 'postgres://etl@127.0.0.1/dwh', dialect: postgresql}
            hive: none
            """);
    assertThat(run("-c", file.toString(), "sql").expect(2).err()).contains("no statement");
    assertThat(run("-c", file.toString(), "sql", "SELECT 1").expect(2).err())
        .contains("needs Hive");
  }

  @Test
  void ddlscanFailsIfItsOutputCannotBeWritten() {
    PrintWriter closed = new PrintWriter(Writer.nullWriter());
    closed.close();
    StringWriter err = new StringWriter();
    Console console =
        new Console(
            InputStream.nullInputStream(),
            closed,
            OutputStream.nullOutputStream(),
            new PrintWriter(err),
            Map.of(),
            Progress.NONE);
    int exitCode =
        new Main(console)
            .execute("ddlscan", "-template", "ddl-mysql-hive-0.10.vm", "-opt", "help", "me");
    assertThat(exitCode).isEqualTo(3);
    assertThat(err.toString()).contains("closed or full");
  }
}
