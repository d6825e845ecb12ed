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

  /** Whether nobody has granted or revoked anything on it. */
  boolean hasGrantsOfNewTable(Destination place) {
    Set<Grant> defaults = Set.copyOf(read(session, "default-grants", place.schema()));
    return defaults.equals(Set.copyOf(grants()))
        && !(defaults.isEmpty() && session.isTrue("has-acl", Map.of(), table));
  }

  String owner() {
    return rowSecurity().owner();
  }

  void enableRowSecurityLike(Protections model) {
    RowSecurity security = model.rowSecurity();
    if (security.enabled()) {
      setRowSecurity("ENABLE");
    }
    if (security.forced()) {
      setRowSecurity("FORCE");
    }
  }

  /** Takes a schema from the roles that may not use another. */
  static void closeLike(Destination place, String model) {
    Session session = place.session();
    if (session.dialect().postgres()) {
      List<Grant> allowed = read(session, "schema-grants", model);
      for (Grant grant : read(session, "schema-grants", place.schema())) {
        if (!grant.isCoveredBy(allowed)) {
          session.execute(
              "revoke", Map.of("object", "SCHEMA " + place.quotedSchema(), "name", grant.role()));
        }
      }
    }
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
