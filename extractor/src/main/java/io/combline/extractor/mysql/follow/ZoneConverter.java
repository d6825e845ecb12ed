package io.combline.extractor.mysql.follow;

import java.time.LocalDateTime;
import java.util.Optional;

/** Converts times between zones by the server's own rules. */
@FunctionalInterface
public interface ZoneConverter {
  /**
   * Returns the time in another zone, or empty if the server cannot say what it was when the log
   * was written.
   *
   * @param from a zone as a session names it, such as {@code SYSTEM} or {@code +00:00}
   */
  Optional<LocalDateTime> convert(LocalDateTime time, String from, String to);
}
