package io.combline.warehouse;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * The policies of a table in PostgreSQL. One with a subquery may name its own table, so it carries
 * over to another table only while the two go by one name in turn.
 */
record Policies(Slot table) {
  boolean sameAs(Policies other) {
    if (bodies(table).equals(bodies(other.table))) {
      return true;
    }
    String name = table.place().workSlot().name();
    return under(name, Policies::bodies).equals(other.under(name, Policies::bodies));
  }

  /** Copies all or none, and gives the cause if none. */
  Optional<String> copyFrom(Policies original) {
    Session session = table.session();
    if (session.refusalOfPart(() -> create(definitions(original.table, table))).isEmpty()) {
      return Optional.empty();
    }
    Slot renamed = table.place().workSlot();
    return session.refusalOfPart(
        () -> {
          List<String> definitions =
              original.under(renamed.name(), from -> definitions(from, renamed));
          rename(table, renamed);
          create(definitions);
          rename(renamed, table);
        });
  }

  private void create(List<String> definitions) {
    definitions.forEach(table.session()::executeText);
  }

  private static List<String> definitions(Slot from, Slot to) {
    return from.session()
        .list("policies", row -> row.getString(2), to.qualified(), from.qualified());
  }

  private static Set<String> bodies(Slot slot) {
    return Set.copyOf(
        slot.session().list("policies", row -> row.getString(3), "", slot.qualified()));
  }

  private <T> T under(String name, Function<Slot, T> read) {
    Slot renamed = new Slot(table.place(), name);
    rename(table, renamed);
    T result = read.apply(renamed);
    rename(renamed, table);
    return result;
  }

  private static void rename(Slot from, Slot to) {
    Session session = from.session();
    session.execute(
        "rename-table",
        Map.of("table", from.qualified(), "name", session.dialect().quote(to.name())));
  }
}
