package io.combline.workflows.settings;

import java.time.Duration;
import java.util.Optional;

/**
 * Holds the config's {@code oozie} section.
 *
 * @param user empty to use the user that accesses the storage
 * @param resourceManager empty for the server's default
 * @param hiveUrl the URL at which YARN's workers reach Hive, if it differs from Combline's
 * @param passwordFile a file on the cluster with Hive's password, which the operator put there
 * @param timeout a merge that runs longer counts as failed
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
