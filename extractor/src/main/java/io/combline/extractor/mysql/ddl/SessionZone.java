package io.combline.extractor.mysql.ddl;

import io.combline.extractor.mysql.follow.ZoneConverter;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.util.Optional;

/**
 * Converts times between UTC and the zone of the session that ran a statement. A result is empty if
 * it is not certain.
 */
record SessionZone(ParserSettings settings, ZoneConverter converter) {
  private static final String UTC = "+00:00";

  /** The server does not convert a time outside the range of a TIMESTAMP. */
  private static final LocalDateTime FIRST = LocalDateTime.of(1970, 1, 3, 0, 0);

  private static final LocalDateTime LAST = LocalDateTime.of(2038, 1, 17, 0, 0);

  /** Returns whether the statement used the zone. Only then does the log name it. */
  boolean isUsed() {
    return !name().isEmpty();
  }

  Optional<LocalDateTime> fromUtc(LocalDateTime utc) {
    return settings
        .zone()
        .map(offset -> utc.plusSeconds(offset.getTotalSeconds()))
        .or(() -> ask(utc, UTC, name()));
  }

  /** The result is empty for a time that the clocks skipped. */
  Optional<LocalDateTime> toUtc(LocalDateTime local) {
    return settings
        .zone()
        .map(offset -> local.minusSeconds(offset.getTotalSeconds()))
        .or(() -> ask(local, name(), UTC))
        .filter(utc -> fromUtc(utc).equals(Optional.of(local)));
  }

  static boolean fitsTimestamp(LocalDateTime time) {
    return time.isAfter(FIRST) && time.isBefore(LAST);
  }

  /** Only the server knows its SYSTEM zone, and its rules for a named zone may not be Java's. */
  private Optional<LocalDateTime> ask(LocalDateTime time, String from, String to) {
    return isUsed() && fitsTimestamp(time)
        ? converter
            .convert(time.withNano(0), from, to)
            .map(at -> at.withNano(time.get(ChronoField.NANO_OF_SECOND)))
        : Optional.empty();
  }

  private String name() {
    return settings.query().timeZone();
  }
}
