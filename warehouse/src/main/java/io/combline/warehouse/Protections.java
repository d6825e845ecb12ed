package io.combline.warehouse;

import io.combline.core.ComblineException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Who may read a table in PostgreSQL: its owner, grants and row security. Elsewhere it is idle. */
final class Protections {
  /**
   * @param applies whether the policies apply to our own user
   */
  private record RowSecurity(boolean enabled, boolean forced, boolean applies, String owner) {}

  private final Session session;
  private final String table;

  Protections(Slot slot) {
    this(slot.session(), slot.qualified());
  }

  Protections(Session session, String table) {
    this.session = session;
    this.table = table;
  }

  private RowSecurity rowSecurity() {
    return session
        .list(
            "row-security",
            row ->
                new RowSecurity(
                    row.getBoolean(1), row.getBoolean(2), row.getBoolean(3), row.getString(4)),
            table)
        .stream()
        .findFirst()
        .orElse(new RowSecurity(false, false, false, ""));
  }

  boolean hasRowSecurity() {
    return rowSecurity().enabled();
  }

  /**
   * Runs statements that must see every row. Forced row security is lifted for them within the
   * transaction, so nobody else ever finds it lifted. They must not commit.
   */
  void withAllRows(Runnable statements) {
    if (!rowSecurity().applies()) {
      statements.run();
      return;
    }
    try {
      setRowSecurity("NO FORCE");
    } catch (ComblineException e) {
      throw new ComblineException(
          e.fault(),
          "Its row security applies to Combline's user, and cannot be lifted. Give that user BYPASSRLS. "
              + e.getMessage(),
          null);
    }
    statements.run();
    setRowSecurity("FORCE");
  }

  private void setRowSecurity(String mode) {
    session.execute("set-row-security", Map.of("table", table, "mode", mode));
  }

  /** Those of other roles than the owner. */
  List<Grant> grants() {
    return session.dialect().postgres() ? read(session, "grants", table) : List.of();
  }

  /** Leaves it just these grants, whatever default privileges have given it. */
  void setGrants(List<Grant> wanted) {
    replace(session, table, grants(), wanted);
  }

  /** Gives back grants that were withheld, unless their column or role is gone. */
  void restore(List<Grant> withheld, List<Field> fields) {
    List<Grant> wanted = new ArrayList<>(grants());
    for (Grant grant : withheld) {
      if ((grant.column().isEmpty()
              || fields.stream().anyMatch(field -> field.name().equals(grant.column())))
          && (grant.role().isEmpty() || session.isTrue("role-exists", Map.of(), grant.role()))) {
        wanted.add(grant);
      }
    }
    setGrants(wanted);
  }

  /**
   * Protects a new table like another with the same columns. An owner or a policy that it cannot be
   * given leaves it closed to more roles than the other, and never to fewer.
   */
  void copyFrom(Protections original) {
    if (!session.dialect().postgres()) {
      return;
    }
    RowSecurity security = original.rowSecurity();
    setGrants(original.grants());
    if (security.enabled()) {
      setRowSecurity("ENABLE");
    }
    if (security.forced()) {
      setRowSecurity("FORCE");
    }
    session.refusalOfPart(
        () ->
            session
                .list("policies", row -> row.getString(2), table, original.table)
                .forEach(session::executeText));
    session.refusalOfPart(
        () -> session.execute("set-owner", Map.of("table", table, "owner", security.owner())));
  }

  /** Lets just the roles use a schema that may use another. */
  static void openLike(Destination place, Destination model) {
    if (place.session().dialect().postgres()) {
      setUsers(place, read(place.session(), "schema-grants", model.schema()));
    }
  }

  /** Lets no other role use a schema. */
  static void close(Destination place) {
    if (place.session().dialect().postgres()) {
      setUsers(place, List.of());
    }
  }

  private static void setUsers(Destination place, List<Grant> wanted) {
    List<Grant> present = read(place.session(), "schema-grants", place.schema());
    replace(place.session(), "SCHEMA " + place.quotedSchema(), present, wanted);
  }

  private static List<Grant> read(Session session, String template, String object) {
    return session.list(
        template,
        row -> new Grant(row.getString(1), row.getString(2), row.getString(3), row.getBoolean(4)),
        object);
  }

  private static void replace(
      Session session, String object, List<Grant> present, List<Grant> wanted) {
    if (Set.copyOf(present).equals(Set.copyOf(wanted))) {
      return;
    }
    present.stream()
        .map(Grant::role)
        .distinct()
        .forEach(role -> session.execute("revoke", Map.of("object", object, "name", role)));
    wanted.forEach(grant -> session.execute("grant", Map.of("object", object, "grant", grant)));
  }
}
