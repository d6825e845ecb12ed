package io.combline.core.util;

import java.time.Duration;

/** Tells the time. The engine is given a clock, so that a test can run hours of it in a moment. */
public interface Clock {
  Clock SYSTEM =
      new Clock() {
        @Override
        public long millis() {
          return System.currentTimeMillis();
        }

        @Override
        public long nanos() {
          return System.nanoTime();
        }
      };

  /** The wall clock, in milliseconds since 1970. It may jump, so it is only for stored times. */
  long millis();

  /** A count that never jumps, for measuring how long something took. */
  long nanos();

  /** How much time has passed since an earlier result of {@link #nanos}. */
  default Duration since(long nanos) {
    return Duration.ofNanos(nanos() - nanos);
  }

  /** Whether that much time has passed since an earlier result of {@link #nanos}. */
  default boolean hasElapsed(Duration time, long sinceNanos) {
    return nanos() - sinceNanos >= time.toNanos();
  }
}
