package io.combline.warehouse;

import io.combline.core.ComblineException;
import io.combline.core.model.Table;
import java.util.List;
import java.util.Map;

/** One name in one schema of the target, with the table and the ledger's entry that it may have. */
record Slot(Destination place, String name) {
  Session session() {
    return place.session();
  }

  String qualified() {
    return place.qualified(name);
  }

  Entry entry() {
    return place.ledger().entry(name);
  }

  /** Whether it has a table of ours. */
  boolean isHeld() {
    return entry().held() != null;
  }

  Holding holding() {
    return entry().holding().orElseThrow();
  }

  /** Changes the ledger's draft. */
  void put(Entry entry) {
    place.ledger().put(entry.named(name));
  }

  /** Commits the entry, together with whatever else the transaction has. */
  void commit(Entry entry) {
    put(entry);
    place.ledger().commit();
  }

  void requireFreeOrOurs() {
    if (place.isForeign(name)) {
      throw ComblineException.check(
          "The target has a table %s that is not ours. Drop or rename it.".formatted(qualified()));
    }
  }

  /** A changed row is deleted and inserted, which such a key would take for a delete. */
  void requireNoCascade() {
    List<String> keys = session().list("cascades", row -> row.getString(1), qualified());
    if (!keys.isEmpty()) {
      throw ComblineException.check(
          "Combline's deletes would change other rows through the foreign key %s. Drop that key."
              .formatted(String.join(", ", keys)));
    }
  }

  /** On Vertica we carry no access policy over to another table or name. */
  void requireNoAccessPolicy() {
    if (name.startsWith(Ledger.WORK_PREFIX)) {
      return;
    }
    boolean found;
    try {
      found = session().isTrue("access-policies", Map.of(), place.schema() + "." + name);
    } catch (ComblineException e) {
      throw new ComblineException(
          e.fault(),
          "Cannot tell whether %s has an access policy. Run: GRANT SELECT ON access_policy TO <Combline's user>; %s"
              .formatted(qualified(), e.getMessage()),
          null);
    }
    if (found) {
      throw ComblineException.check(
          "This change would lose or bypass the access policies of %s. Close the table to its readers, drop the policies, run `combline sync`, and create them again."
              .formatted(qualified()));
    }
  }

  /** Whether users have given its table views, indexes, policies or the like. */
  boolean isReliedOn() {
    return session().isTrue("relied-on", Map.of("schemaName", place.schema(), "tableName", name));
  }

  /** Runs a template that has no other variable than {@code $table}. */
  void execute(String template) {
    session().execute(template, Map.of("table", qualified()));
  }

  /**
   * @param values for each field, a column of {@code from} or a constant
   */
  void refill(Shape shape, List<String> values, String from) {
    session()
        .execute(
            "refill", Map.of("table", qualified(), "shape", shape, "values", values, "from", from));
  }

  /** Blanks the keys in its conflicts. */
  void forgetKeys() {
    session().execute("forget-keys", Map.of("schema", place.quotedSchema()), place.source(), name);
  }

  /**
   * Runs statements that commit by themselves, and so leave the entry behind. After a crash among
   * them the table is loaded again.
   */
  void alter(Runnable statements) {
    Entry before = entry();
    commit(
        before
            .with(holding().outdated().withFields(List.of()))
            .behind(Table.State.COPYING, null, 0));
    long run = session().statementsRun();
    try {
      statements.run();
    } catch (ComblineException e) {
      if (e.fault() != ComblineException.Fault.OUTSIDE && session().statementsRun() == run) {
        commit(before);
      }
      throw e;
    }
  }

  /** Drops its table, and gives the name to another of the same schema. Not for PostgreSQL. */
  void swapIn(Slot second) {
    Dialect dialect = session().dialect();
    second.execute("rebuild");
    alter(
        () ->
            session()
                .execute(
                    "swap",
                    Map.of(
                        "schema", place.quotedSchema(),
                        "second", dialect.quote(second.name()),
                        "name", dialect.quote(name),
                        "aside", dialect.quote(place.workSlot().name()))));
  }

  /**
   * Gives its table and its entry a free name. Where that commits by itself, the entry is under
   * both names meanwhile, and the one without a table is ignored after a crash.
   */
  void moveTo(Slot to) {
    requireNoAccessPolicy();
    Entry entry = entry();
    if (session().dialect().postgres()) {
      rename(to);
    } else {
      Entry before = to.entry();
      to.commit(entry);
      try {
        rename(to);
      } catch (ComblineException e) {
        to.put(before);
        throw e;
      }
    }
    to.put(entry);
    place.ledger().remove(name);
    if (!session().dialect().postgres()) {
      place.ledger().commit();
    }
  }

  private void rename(Slot to) {
    Dialect dialect = session().dialect();
    if (to.place.equals(place) || !dialect.postgres()) {
      session()
          .execute(
              "rename-table",
              Map.of(
                  "table", qualified(),
                  "schema", to.place.quotedSchema(),
                  "name", dialect.quote(to.name)));
      return;
    }
    // Each of the two names may be taken in the other's schema.
    Slot leaving = place.workSlot();
    rename(leaving);
    session().executeResults("free-index-names", leaving.qualified(), to.place.schema());
    session()
        .execute(
            "set-schema", Map.of("table", leaving.qualified(), "schema", to.place.quotedSchema()));
    new Slot(to.place, leaving.name).rename(to);
  }

  /** Whether its table can go to another schema as it is. MariaDB refuses one with triggers. */
  boolean canChangeSchema() {
    Dialect dialect = session().dialect();
    return dialect.postgres()
        || (dialect == Dialect.MARIADB
            && !session().isTrue("has-triggers", Map.of(), place.schema(), name));
  }
}
