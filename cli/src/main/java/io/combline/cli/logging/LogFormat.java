package io.combline.cli.logging;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The form of what Combline writes to stderr. */
public enum LogFormat {
  TEXT,
  JSON;

  public static final String OPTION = "--log-format";
  public static final String VARIABLE = "COMBLINE_LOG_FORMAT";

  /**
   * Sets logging up, and returns its format. This must happen before the first logger is created,
   * which is before the arguments are parsed. The parser later refuses an unknown format.
   */
  public static LogFormat setUp(List<String> args, Map<String, String> environment) {
    if (args.contains("--verbose")) {
      System.setProperty("org.slf4j.simpleLogger.log.io.combline", "debug");
    }
    String typed =
        IntStream.range(0, args.size())
            .mapToObj(
                i ->
                    i > 0 && args.get(i - 1).equals(OPTION)
                        ? OPTION + "=" + args.get(i)
                        : args.get(i))
            .filter(arg -> arg.startsWith(OPTION + "="))
            .map(arg -> arg.substring(OPTION.length() + 1))
            .reduce(environment.getOrDefault(VARIABLE, ""), (earlier, later) -> later);
    if (!typed.equalsIgnoreCase(JSON.name())) {
      return TEXT;
    }
    System.setProperty("slf4j.provider", JsonLogProvider.class.getName());
    // SLF4J would announce the provider in a line of plain text.
    System.setProperty("slf4j.internal.verbosity", "WARN");
    return JSON;
  }
}
