package io.combline.workflows.settings;

import java.time.Duration;
import java.util.Optional;

/**
 * The config's {@code oozie} section.
 *
 * @param user empty for whom the storage takes us for
 * @param resourceManager empty for the server's default
 * @param hiveUrl how YARN's workers reach Hive, if not as we do
 * @param passwordFile a file on the cluster with Hive's password, which the operator put there
 * @param timeout a merge that runs longer has failed
 */
public record OozieSettings(
    Optional<String> url,
    Frequency frequency,
    Optional<String> user,
    Optional<String> resourceManager,
    Optional<String> hiveUrl,
    Optional<String> passwordFile,
    Duration timeout) {
  public static final OozieSettings DEFAULT =
      new OozieSettings(
          Optional.empty(),
          Frequency.every(Duration.ofMinutes(5)),
          Optional.empty(),
          Optional.empty(),
          Optional.empty(),
          Optional.empty(),
          Duration.ofHours(12));
}
