package io.combline.hive;

import io.combline.core.model.Finding;
import io.combline.hive.catalog.Namespace;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Warns of AWS Glue's limit on the versions of a table. Hive's client for Glue keeps a version each
 * time that a view is replaced, and no statement can tell it not to.
 */
public final class GlueCheck {
  private static final long MAX_VERSIONS = 100_000;

  /** This deletes all but the newest 100 versions of each table and view that Combline made. */
  private static final String CLEAN_UP =
      """
      for d in $(aws glue get-databases --query 'DatabaseList[].Name' --output text); do
        for t in $(aws glue get-tables --database-name "$d" --query 'TableList[?Parameters."%s"].Name' --output text); do
          aws glue get-table-versions --database-name "$d" --table-name "$t" --query 'TableVersions[].VersionId' --output text |
            tr '\\t' '\\n' | sort -rn | tail -n +101 |
            xargs -r -n 100 aws glue batch-delete-table-version --database-name "$d" --table-name "$t" --version-ids
        done
      done\
      """
          .formatted(Namespace.LOCATION_MARK);

  private GlueCheck() {}

  /**
   * Returns a warning if Hive's metastore is Glue.
   *
   * @param hive gives the value of one of Hive's settings, or empty text
   */
  public static Optional<Finding> run(UnaryOperator<String> hive, Duration blockInterval) {
    if (Stream.of("hive.metastore.client.factory.class", "hive.imetastoreclient.factory.class")
        .noneMatch(setting -> hive.apply(setting).contains("AWSGlue"))) {
      return Optional.empty();
    }
    long hours = blockInterval.multipliedBy(MAX_VERSIONS).toHours();
    boolean inDays = hours >= 72;
    return Optional.of(
        Finding.warning(
            String.format(
                Locale.ROOT,
                "Glue keeps at most %,d versions of a view, and each block adds one to the cut."
                    + " With your block.interval, a busy source's views stop advancing after %s",
                MAX_VERSIONS,
                inDays ? hours / 24 + " days" : hours + " hours"),
            "Delete the old versions, by running this from cron every %s:\n%s"
                .formatted(inDays ? "day" : "hour", CLEAN_UP)));
  }
}
