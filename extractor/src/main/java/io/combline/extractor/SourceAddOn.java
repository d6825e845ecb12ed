package io.combline.extractor;

import io.combline.core.model.SourceSettings;
import io.combline.core.spi.Source;

/** Opens the sources whose libraries are not in Combline's package. */
public interface SourceAddOn {
  /** Returns the source with its snapshot queries. No connection is opened until it is used. */
  Source open(SourceSettings settings);
}
