package io.combline.cli.output;

import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a name or a server's message from sending commands to a terminal. Line feeds and tabs pass,
 * since our own messages have them.
 */
final class TerminalText {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\n\\t]]");

  private TerminalText() {}

  static String escape(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(found -> Matcher.quoteReplacement(TextTable.escapeControls(found.group())));
  }

  /** Returns a writer that escapes each string that it prints, and flushes each line. */
  static PrintWriter escaping(PrintWriter writer) {
    return new PrintWriter(writer, true) {
      @Override
      public void write(String text, int from, int length) {
        writer.write(escape(text.substring(from, from + length)));
      }
    };
  }

  /** Returns a stream for the log, which prints its lines as strings. */
  static PrintStream forLog(OutputStream stream) {
    return new PrintStream(stream, true, StandardCharsets.UTF_8) {
      @Override
      public void print(@Nullable String text) {
        super.print(escape(String.valueOf(text)));
      }
    };
  }
}
