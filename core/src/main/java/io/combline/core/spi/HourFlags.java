package io.combline.core.spi;

import java.time.Instant;
import java.util.Optional;

/**
 * The files on which schedulers wait. An hour's flag says that the source is complete through the
 * end of that hour. Each hour is given by its start.
 */
public interface HourFlags {
  /** The first hour that has not had its flag. The result is empty until one was saved. */
  Optional<Instant> next();

  void saveNext(Instant hour);

  void put(Instant hour);

  /** Deletes the flags of the days that ended before a time, unless they were put after it. */
  void deleteBefore(Instant time);
}
