package io.combline.extractor.testing;

import io.combline.core.spi.RowSink;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Takes rows as lists of text. A date or time is its numbers, with spaces between them. */
public final class Spelling {
  /**
   * @param set null unless it is a partial row
   */
  public record Line(boolean delete, boolean[] set, List<String> values) {}

  private final Consumer<Line> target;
  private Line line;

  private Spelling(Consumer<Line> target) {
    this.target = target;
  }

  public static RowSink sink(Consumer<Line> target) {
    Spelling spelling = new Spelling(target);
    return (RowSink)
        Proxy.newProxyInstance(
            RowSink.class.getClassLoader(),
            new Class<?>[] {RowSink.class},
            (proxy, method, arguments) -> {
              if (method.isDefault()) {
                return InvocationHandler.invokeDefault(proxy, method, arguments);
              }
              spelling.take(method.getName(), arguments);
              return null;
            });
  }

  public static List<List<String>> rows(Consumer<RowSink> reader) {
    List<List<String>> rows = new ArrayList<>();
    reader.accept(sink(line -> rows.add(line.values())));
    return rows;
  }

  private void take(String method, Object[] arguments) {
    switch (method) {
      case "beginInsert", "beginDelete" ->
          line = new Line(method.equals("beginDelete"), null, new ArrayList<>());
      case "beginUpdate" ->
          line = new Line(false, ((boolean[]) arguments[0]).clone(), new ArrayList<>());
      case "endRow" -> target.accept(line);
      case "nullValue" -> line.values().add(null);
      case "raw" -> line.values().add("raw " + arguments[0]);
      case "text", "decimal" ->
          line.values().add(new String(bytes(arguments), StandardCharsets.UTF_8));
      case "binary" -> line.values().add(HexFormat.of().formatHex(bytes(arguments)));
      default ->
          line.values()
              .add(Stream.of(arguments).map(String::valueOf).collect(Collectors.joining(" ")));
    }
  }

  private static byte[] bytes(Object[] arguments) {
    int offset = (int) arguments[1];
    return Arrays.copyOfRange((byte[]) arguments[0], offset, offset + (int) arguments[2]);
  }
}
