package io.combline.warehouse;

import io.combline.core.ComblineException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * For PostgreSQL and Greenplum, within the caller's transaction. The table stays the same object,
 * and so keeps all that its users have given it. Only one that has nothing but grants is ever
 * created anew, to order its columns or to be rid of dropped ones.
 */
final class TransactionalReshape extends Reshape {
  private static final int MAX_COLUMNS = 1600;

  /** How to drop a policy or a trigger, and how to create it again. */
  private record Attachment(String drop, String create) {}

  TransactionalReshape(Session session, ColumnChanges changes) {
    super(session, changes);
  }

  @Override
  List<Field> keepingRows(Slot table) {
    return change(table, null);
  }

  @Override
  boolean replacesInTransaction() {
    return true;
  }

  @Override
  List<Field> replacingRows(Slot table, Slot second) {
    return change(table, second);
  }

  private List<Field> change(Slot table, @Nullable Slot second) {
    boolean anew = needsNewTable(table);
    new Protections(table)
        .withAllRows(
            () -> {
              if (anew || !changes.retyped().isEmpty()) {
                rewrite(table, second, anew);
              } else {
                alterColumns(table);
                dropOtherKey(table);
              }
              if (second != null) {
                moveRows(table, second);
              }
              if (!wantedKey().isEmpty() && primaryKey(table).isEmpty()) {
                String name = table.place().workSlot().name();
                session.execute(
                    "add-key", Map.of("table", table.qualified(), "shape", shape, "name", name));
              }
              if (second != null || anew || !changes.retyped().isEmpty()) {
                table.execute("study-table");
              }
            });
    return anew ? shape.fields() : changes.appended();
  }

  private boolean needsNewTable(Slot table) {
    int slots = session.list("column-slots", row -> row.getInt(1), table.qualified()).get(0);
    boolean full = slots + changes.added().size() > MAX_COLUMNS;
    boolean redistributes =
        session.dialect() == Dialect.GREENPLUM
            && (changes.changesKey() || !changes.retyped().isEmpty());
    if (!full && !redistributes && changes.keepsOrder()) {
      return false;
    }
    boolean reliedOn = table.isReliedOn();
    if (full && reliedOn && shape.fields().size() <= MAX_COLUMNS) {
      throw ComblineException.check(
          "With its dropped columns it would pass the limit of 1,600, and a new table would lack the indexes, policies or views that it has. Drop it in the target, run `combline recopy`, and make those again.");
    }
    return !reliedOn;
  }

  private void alterColumns(Slot table) {
    changes.dropped().forEach(field -> dropColumn(table, field));
    // Two columns may trade names, so each first gets one that no column has.
    for (Field field : changes.renamed()) {
      renameColumn(table, changes.old(field).name(), passing(field));
    }
    changes.renamed().forEach(field -> renameColumn(table, passing(field).name(), field));
    changes.added().forEach(field -> addColumn(table, field));
  }

  private static Field passing(Field field) {
    return field.named(Ledger.WORK_PREFIX + field.staged());
  }

  private List<String> wantedKey() {
    return session.dialect() == Dialect.POSTGRESQL && shape.plainKey()
        ? shape.key().stream().map(Field::name).toList()
        : List.of();
  }

  /** The constraint's name with each of its columns. */
  private List<Map.Entry<String, String>> primaryKey(Slot table) {
    return session.list(
        "primary-key", row -> Map.entry(row.getString(1), row.getString(2)), table.qualified());
  }

  private void dropOtherKey(Slot table) {
    if (!changes.changesKey() && changes.retyped().stream().noneMatch(Field::inKey)) {
      return;
    }
    List<Map.Entry<String, String>> key = primaryKey(table);
    if (!key.isEmpty()) {
      session.execute(
          "drop-key", Map.of("table", table.qualified(), "constraint", key.get(0).getKey()));
    }
    // The constraint is already gone if one of its columns was dropped, but NOT NULL is not.
    changes
        .kept()
        .forEach(
            (field, old) -> {
              if (old.inKey()) {
                session.execute(
                    "allow-null", Map.of("table", table.qualified(), "column", field.name()));
              }
            });
  }

  /**
   * To a snapshot from before it, a table that the server has rewritten is empty. So the old rows
   * pass through a file of ours, and come back frozen.
   */
  private void rewrite(Slot table, @Nullable Slot second, boolean anew) {
    try (FrozenRows rows = new FrozenRows(session, shape)) {
      rows.awaitSnapshotsBefore(table.holding().changedBy());
      // The lock comes after the wait, since the old snapshots may still want to read the table.
      table.execute("lock-table");
      if (anew && table.isReliedOn()) {
        throw ComblineException.check(
            "It was given an index, a policy or the like while it was being rewritten. The next batch keeps that.");
      }
      Runnable dump = () -> rows.dump(changes.values(), table.qualified());
      if (second == null) {
        dump.run();
      } else if (session.refusalOfPart(dump).isPresent()) {
        // The old values have no form in the new types, so the new rows stand in for them.
        rows.dump(session.dialect().quoted(shape.fields()), second.qualified());
      }
      if (anew) {
        Protections protections = new Protections(table);
        List<Grant> grants = protections.grants();
        table.execute("drop-table");
        session.execute(
            "create-table",
            Map.of("table", table.qualified(), "shape", shape, "keyed", false, "temporary", false));
        protections.setGrants(grants);
        rows.load(table);
      } else {
        retype(table, rows);
      }
    }
  }

  /** The server refuses a new type for a column that a policy or a trigger names. */
  private void retype(Slot table, FrozenRows rows) {
    String name = table.qualified();
    alterColumns(table);
    dropOtherKey(table);
    Session.RowMapper<Attachment> read = row -> new Attachment(row.getString(1), row.getString(2));
    List<Attachment> attachments = new ArrayList<>(session.list("policies", read, name, name));
    attachments.addAll(session.list("triggers", read, name));
    attachments.forEach(one -> session.executeText(one.drop()));
    table.execute("truncate");
    for (Field field : changes.retyped()) {
      session.execute("retype-column", Map.of("table", name, "field", field));
    }
    table.execute("truncate");
    rows.load(table);
    Optional<String> refusal =
        session.refusalOfPart(() -> attachments.forEach(one -> session.executeText(one.create())));
    if (refusal.isPresent()) {
      throw ComblineException.check(
          "One of its policies or triggers does not fit the new type of %s. Change or drop it. %s"
              .formatted(changes.retyped().stream().map(Field::name).toList(), refusal.get()));
    }
  }
}
