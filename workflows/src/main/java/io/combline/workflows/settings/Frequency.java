package io.combline.workflows.settings;

import io.combline.core.ComblineException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Says how often a coordinator runs.
 *
 * @param text the frequency as Oozie takes it: a number of minutes, or a cron expression in UTC
 */
public record Frequency(String text) {
  private static final Pattern NUMBER = Pattern.compile("\\d+");

  /** One of a cron expression's fields, with the pattern of one value in it. */
  private record CronField(String name, String value, int min, int max) {
    boolean accepts(String text) {
      String item = "(\\*|\\?|(%1$s)(-(%1$s))?)(/[1-9]\\d?)?".formatted(value);
      Matcher numbers = NUMBER.matcher(text);
      return text.matches(item + "(," + item + ")*")
          && numbers.results().allMatch(found -> isInRange(Integer.parseInt(found.group())));
    }

    private boolean isInRange(int number) {
      return number >= min && number <= max;
    }
  }

  // Oozie counts weekdays from Sunday as 1, and Unix from Monday, so only names are unambiguous.
  private static final List<CronField> FIELDS =
      List.of(
          new CronField("a minute (0-59)", "\\d\\d?", 0, 59),
          new CronField("an hour (0-23)", "\\d\\d?", 0, 23),
          new CronField("a day of the month (1-31 or L)", "\\d\\d?|L", 1, 31),
          new CronField(
              "a month (1-12 or JAN-DEC)",
              "\\d\\d?|JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC",
              1,
              12),
          new CronField("a day of the week (MON-SUN)", "MON|TUE|WED|THU|FRI|SAT|SUN", 1, 7));

  public static Frequency every(Duration period) {
    if (period.isZero() || !period.equals(Duration.ofMinutes(period.toMinutes()))) {
      throw ComblineException.user(
          "Oozie counts in whole minutes.\nWrite it like 5m or 1h, or as a cron expression.");
    }
    return new Frequency(Long.toString(period.toMinutes()));
  }

  public static Frequency cron(String text) {
    List<String> values = List.of(text.strip().toUpperCase(Locale.ROOT).split("\\s+"));
    if (values.size() != FIELDS.size()) {
      throw invalid(text, "it has %d fields instead of five".formatted(values.size()));
    }
    for (int i = 0; i < FIELDS.size(); i++) {
      if (!FIELDS.get(i).accepts(values.get(i))) {
        throw invalid(text, "'%s' is not %s".formatted(values.get(i), FIELDS.get(i).name()));
      }
    }
    return new Frequency(String.join(" ", values));
  }

  private static ComblineException invalid(String text, String why) {
    return ComblineException.user(
        "'%s' is not a cron expression: %s.\nWrite it like \"30 2 * * MON-FRI\", in UTC, or as a duration like 5m."
            .formatted(text, why));
  }

  /** Describes the frequency for messages. */
  @Override
  public String toString() {
    return text.contains(" ") ? "at \"" + text + "\" UTC" : "every " + text + " min";
  }
}
