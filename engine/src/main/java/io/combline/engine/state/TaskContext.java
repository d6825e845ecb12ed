package io.combline.engine.state;

import io.combline.core.model.SourceState;
import io.combline.engine.context.SourceContext;
import io.combline.engine.task.EventLoop;

/**
 * The objects that the jobs of one owner share. The pending commit and the edits fail on any thread
 * but the loop's.
 */
public record TaskContext(
    SourceContext context,
    EventLoop loop,
    PendingCommit pending,
    TableEdits edits,
    PartIds partIds) {
  public static TaskContext of(SourceContext context, SourceState start) {
    EventLoop loop = new EventLoop(context.name(), context.scheduler());
    PendingCommit pending = new PendingCommit(start, context.storage(), loop::requireOwnerThread);
    return new TaskContext(
        context,
        loop,
        pending,
        new TableEdits(context, pending),
        new PartIds(pending.nextCommit()));
  }
}
