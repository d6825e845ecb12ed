package io.combline.cli.config;

import io.combline.core.ComblineException;
import io.combline.engine.context.Policy;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses times, sizes and counts as people type them. */
public final class ConfigValues {
  private static final Pattern AMOUNT = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,9})?) *([a-z]*)");
  private static final Pattern WINDOW =
      Pattern.compile("([01]?\\d|2[0-3]):([0-5]\\d) *- *([01]?\\d|2[0-3]):([0-5]\\d)");
  private static final Duration MAX_DURATION = Duration.ofDays(3650);
  private static final Map<String, Long> MILLIS =
      units(
          Map.of(
              "ms", 1L,
              "s sec secs second seconds", 1000L,
              "m min mins minute minutes", 60_000L,
              "h hr hrs hour hours", 3_600_000L,
              "d day days", 86_400_000L));

  /** A unit of one letter is binary, as it is for the JVM, MySQL and Hadoop. */
  private static final Map<String, Long> BYTES =
      units(
          Map.of(
              " b", 1L,
              "kb", 1000L,
              "mb", 1_000_000L,
              "gb", 1_000_000_000L,
              "tb", 1_000_000_000_000L,
              "k ki kib", 1L << 10,
              "m mi mib", 1L << 20,
              "g gi gib", 1L << 30,
              "t ti tib", 1L << 40));

  private ConfigValues() {}

  private static Map<String, Long> units(Map<String, Long> bySpellings) {
    Map<String, Long> units = new HashMap<>();
    bySpellings.forEach(
        (spellings, size) -> List.of(spellings.split(" ")).forEach(unit -> units.put(unit, size)));
    return units;
  }

  public static Duration duration(String text) {
    if (text.equals("0")) {
      return Duration.ZERO;
    }
    BigDecimal millis = BigDecimal.ZERO;
    Supplier<ComblineException> invalid =
        () ->
            invalid(
                text, "a duration", "Write it like 500ms, 10s, 5m, 1h30m or 2d, up to ten years.");
    for (String part : text.split("(?<=\\p{Alpha}) *(?=\\d)", -1)) {
      millis = millis.add(amount(part, MILLIS).orElseThrow(invalid));
    }
    return Duration.ofMillis(atMost(millis, MAX_DURATION.toMillis()).orElseThrow(invalid));
  }

  public static Duration positiveDuration(String text) {
    Duration duration = duration(text);
    if (duration.isZero()) {
      throw invalid(text, "a duration greater than zero", "Write at least 1ms.");
    }
    return duration;
  }

  /** The result is empty for {@code forever}. */
  static Optional<Duration> durationOrForever(String text) {
    return text.equalsIgnoreCase("forever")
        ? Optional.empty()
        : Optional.of(positiveDuration(text));
  }

  /** Parses {@code now}, or a time in ISO 8601, which is in UTC unless it has an offset. */
  public static Instant instant(String text) {
    if (text.equalsIgnoreCase("now")) {
      return Instant.now().truncatedTo(ChronoUnit.MILLIS);
    }
    String full = text.strip().replaceFirst(" ", "T").replaceFirst("^[\\d-]+$", "$0T00:00");
    try {
      return Instant.from(DateTimeFormatter.ISO_DATE_TIME.withZone(ZoneOffset.UTC).parse(full));
    } catch (DateTimeException e) {
      throw invalid(text, "a time", "Write it like 2026-03-01T09:30:00Z, or `now`.");
    }
  }

  static boolean bool(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw invalid(text, "true or false", "Write one of those.");
    };
  }

  static long bytes(String text) {
    return amount(text, BYTES)
        .flatMap(bytes -> atMost(bytes, Long.MAX_VALUE))
        .orElseThrow(() -> invalid(text, "a size", "Write it like 500MiB or 10GiB."));
  }

  static long count(String text, long max) {
    String digits = text.matches("\\d{1,3}([,_]\\d{3})+") ? text.replaceAll("[,_]", "") : text;
    if (!digits.matches("\\d{1,18}")
        || Long.parseLong(digits) < 1
        || Long.parseLong(digits) > max) {
      throw invalid(
          text,
          "a whole number in the allowed range",
          "Write a whole number from 1 to " + max + ".");
    }
    return Long.parseLong(digits);
  }

  static Policy.Window window(String text) {
    Matcher times = WINDOW.matcher(text);
    if (!times.matches()) {
      throw invalid(text, "a time window", "Write it like 01:00-05:00, in UTC.");
    }
    return new Policy.Window(time(times, 1), time(times, 3));
  }

  private static LocalTime time(Matcher times, int group) {
    return LocalTime.of(
        Integer.parseInt(times.group(group)), Integer.parseInt(times.group(group + 1)));
  }

  private static Optional<BigDecimal> amount(String text, Map<String, Long> units) {
    Matcher parts = AMOUNT.matcher(text.toLowerCase(Locale.ROOT));
    return Optional.ofNullable(parts.matches() ? units.get(parts.group(2)) : null)
        .map(unit -> new BigDecimal(parts.group(1)).multiply(BigDecimal.valueOf(unit)));
  }

  private static Optional<Long> atMost(BigDecimal value, long max) {
    return value.compareTo(BigDecimal.valueOf(max)) <= 0
        ? Optional.of(value.longValue())
        : Optional.empty();
  }

  private static ComblineException invalid(String text, String what, String fix) {
    return ComblineException.user("'" + text + "' is not " + what + ".\n" + fix);
  }
}
