package io.combline.cli.config;

import io.combline.core.ComblineException;
import io.combline.workflows.settings.Frequency;
import io.combline.workflows.settings.MergeSettings;
import io.combline.workflows.settings.OozieSettings;
import java.util.Locale;

/**
 * Reads the keys that say where merges run: the queue, the scheduler and the {@code oozie} section.
 */
final class MergeReader {
  private MergeReader() {}

  /** The name is checked strictly, since it goes into HiveQL's SET, which has no quoting. */
  static String queue(String text) {
    return matching(
        text,
        "[A-Za-z0-9_]+([.-][A-Za-z0-9_]+)*",
        "'" + text + "' is not the name of a YARN queue.\nWrite it like etl or root.batch.etl");
  }

  static MergeSettings.Scheduler scheduler(String text) {
    String name = text.toUpperCase(Locale.ROOT);
    return MergeSettings.Scheduler.valueOf(
        matching(name, "TIMER|OOZIE", "'" + text + "' is not a scheduler.\nWrite timer or oozie."));
  }

  static OozieSettings oozie(Section section) {
    section.allow(
        "url", "frequency", "timeout", "user", "resource_manager", "hive_url", "password_file");
    return new OozieSettings(
        section.parsed("url", MergeReader::url),
        section
            .parsed("frequency", MergeReader::frequency)
            .orElse(OozieSettings.DEFAULT.frequency()),
        section.parsed("user", MergeReader::user),
        section.parsed("resource_manager", text -> text),
        section.parsed("hive_url", MergeReader::hiveUrl),
        section.parsed("password_file", MergeReader::passwordFile),
        section
            .parsed("timeout", ConfigValues::positiveDuration)
            .orElse(OozieSettings.DEFAULT.timeout()));
  }

  private static Frequency frequency(String text) {
    return text.matches("[\\d.]* *\\p{L}*|([\\d.]+ *\\p{L}+ *)+")
        ? Frequency.every(ConfigValues.duration(text))
        : Frequency.cron(text);
  }

  private static String user(String text) {
    return matching(
        text, "[\\p{L}\\p{N}@._-]+", "'" + text + "' is not a user's name.\nWrite it like etl");
  }

  // The errors of the next three methods do not quote the value, which may hold a password.

  private static String url(String text) {
    return matching(
        text,
        "https?://([\\w.-]+|\\[[0-9a-fA-F:]+])(:\\d{1,5})?(/[\\w./~-]*)?",
        "that is not the address of an Oozie server.\n"
            + "Write it like http://oozie:11000/oozie, with no user or password.");
  }

  private static String hiveUrl(String text) {
    return matching(
        text,
        "jdbc:hive2://[^/;?#].*",
        "that is not a Hive URL.\nWrite it like jdbc:hive2://hs2:10000/default");
  }

  private static String passwordFile(String text) {
    return matching(
        text,
        "(\\w+://[^/]*)?/.+",
        "that is not the path of a file in HDFS.\nWrite it like /user/etl/hive.password");
  }

  private static String matching(String text, String pattern, String error) {
    if (!text.matches(pattern)) {
      throw ComblineException.user(error);
    }
    return text;
  }
}
