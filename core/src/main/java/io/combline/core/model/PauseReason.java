package io.combline.core.model;

import java.util.Locale;

/** Why no process may follow a source. */
public enum PauseReason {
  REMOVED,
  PAUSED;

  /** Tells the user why the source is not followed, and how to continue. */
  public String explain(String source) {
    return this == PAUSED
        ? "%s is paused. `combline resume %s` goes on with it.".formatted(source, source)
        : "%s was removed. Take it out of the config, or copy it anew after `combline resume %s`."
            .formatted(source, source);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
