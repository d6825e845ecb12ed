package io.combline.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.spi.Progress;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ConsoleTest {
  private static final String MESSAGE = "shop.a\033[2J\r\233ü is stale.\n\tFix it.";
  private static final String SHOWN = "shop.a\\x1b[2J\\r\\x9bü is stale.\n\tFix it.\n";

  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private final Console console =
      new Console(
          InputStream.nullInputStream(),
          new PrintWriter(out),
          OutputStream.nullOutputStream(),
          new PrintWriter(err),
          Map.of(),
          Progress.NONE);

  @Test
  void aMessageSendsNoCommandsToTheTerminal() {
    console.say(MESSAGE);
    console.err().println(MESSAGE);
    console.err().printf("%s%n", MESSAGE);

    assertThat(out).hasToString(SHOWN);
    assertThat(err).hasToString(SHOWN + SHOWN);
  }

  @Test
  void theLogSendsNoCommandsToTheTerminal() {
    ByteArrayOutputStream log = new ByteArrayOutputStream();

    TerminalText.forLog(log).println(MESSAGE);

    assertThat(log.toString(UTF_8)).isEqualTo(SHOWN);
  }

  @Test
  void dataIsPrintedAsItIs() {
    console.out().print(MESSAGE);

    assertThat(out).hasToString(MESSAGE);
  }
}
