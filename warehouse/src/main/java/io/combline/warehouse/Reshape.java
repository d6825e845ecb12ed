package io.combline.warehouse;

import java.util.List;
import java.util.Map;

/** Gives a table today's columns, and keeps what its users have given it. */
abstract class Reshape {
  final Session session;
  final ColumnChanges changes;
  final Shape shape;

  Reshape(Session session, ColumnChanges changes) {
    this.session = session;
    this.changes = changes;
    this.shape = changes.shape();
  }

  static Reshape of(Session session, ColumnChanges changes) {
    return session.dialect().postgres()
        ? new TransactionalReshape(session, changes)
        : new AutocommitReshape(session, changes);
  }

  /**
   * Changes a table whose rows stay those of its last batch.
   *
   * @return its fields, in its order
   */
  abstract List<Field> keepingRows(Slot table);

  /** Whether {@link #replacingRows} can be part of the batch's transaction. */
  abstract boolean replacesInTransaction();

  /**
   * Changes a table, and gives it the rows of a second one.
   *
   * @return its fields, in its order
   */
  abstract List<Field> replacingRows(Slot table, Slot second);

  final void moveRows(Slot table, Slot second) {
    session.deferringConstraints(
        () -> {
          table.execute("empty");
          table.refill(shape, session.dialect().quoted(shape.fields()), second.qualified());
        });
  }

  final void addColumn(Slot table, Field field) {
    session.execute(
        "add-column",
        Map.of("table", table.qualified(), "field", field, "fill", changes.fill(field)));
  }

  final void dropColumn(Slot table, Field field) {
    session.execute("drop-column", Map.of("table", table.qualified(), "field", field));
  }

  final void renameColumn(Slot table, String from, Field to) {
    session.execute("rename-column", Map.of("table", table.qualified(), "from", from, "field", to));
  }
}
