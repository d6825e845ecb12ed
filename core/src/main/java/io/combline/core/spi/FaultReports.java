package io.combline.core.spi;

import io.combline.core.model.FaultReport;
import java.util.List;

/** The faults that the source's owner has yet to act on. Any process may report one. */
public interface FaultReports {
  /** Posting the same report again adds nothing. */
  void post(FaultReport report);

  List<FaultReport> all();

  /** The owner removes a report once its consequences are committed. */
  void remove(FaultReport report);
}
