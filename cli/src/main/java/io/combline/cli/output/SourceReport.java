package io.combline.cli.output;

import io.combline.core.model.FailureReport;
import io.combline.core.model.JobFailure;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.engine.context.Policy;
import io.combline.engine.status.Status;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * All that {@code status} and the monitor show of one source.
 *
 * @param stored a recent state, for the tables' files
 * @param owner names the process that works on the source, if one does
 * @param mergeErrors why each table's last merge failed, by table id
 * @param heldLogBytes how much log the source keeps for Combline, if that is known
 */
public record SourceReport(
    Status status,
    Optional<SourceState> stored,
    Policy policy,
    Optional<String> owner,
    Optional<FailureReport> lastFailures,
    Map<Long, String> mergeErrors,
    OptionalLong heldLogBytes) {

  public String name() {
    return status.source();
  }

  /** Returns the jobs that are failing now. A paused source has none. */
  public List<JobFailure> failures() {
    return lastFailures
        .filter(report -> status.pause().isEmpty() && report.isOngoing(System.currentTimeMillis()))
        .map(FailureReport::failures)
        .orElse(List.of());
  }

  /** Returns the messages of the failures that no retry will cure, so that a person has to act. */
  public List<String> stoppages() {
    return failures().stream()
        .filter(failure -> failure.kind() != JobFailure.Kind.OUTAGE)
        .map(JobFailure::message)
        .toList();
  }

  /** Returns the source's state in one word. */
  public String state() {
    if (status.pause().isPresent()) {
      return status.pause().get().toString();
    }
    if (failures().stream().anyMatch(failure -> failure.kind() == JobFailure.Kind.HELD)) {
      return "held";
    }
    if (!failures().isEmpty()) {
      return stoppages().isEmpty() ? "retrying" : "failed";
    }
    return owner.isPresent() ? "active" : "stopped";
  }

  /**
   * Returns the binary log's file and offset, or the LSN, without what Combline stores after it.
   */
  @Nullable String shortPosition() {
    String position = status.position();
    return position == null ? null : position.replaceFirst("(?<=\\p{XDigit})[ @].*", "");
  }

  Optional<Table> table(Status.Row row) {
    return stored.flatMap(state -> state.table(row.id()));
  }
}
