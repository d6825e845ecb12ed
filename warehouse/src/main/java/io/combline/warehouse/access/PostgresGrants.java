package io.combline.warehouse.access;

import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.model.Grant;
import io.combline.warehouse.sql.SqlQuery;
import io.combline.warehouse.table.SchemaBatch;
import io.combline.warehouse.table.TargetTable;
import java.util.List;
import java.util.Set;

/** Reads and changes the privileges on PostgreSQL's tables and schemas. */
record PostgresGrants(WarehouseConnection connection) {
  List<Grant> onTable(TargetTable table) {
    return read("postgresql/grants", table.qualified());
  }

  List<Grant> onSchema(String schema) {
    return read("postgresql/schema-grants", schema);
  }

  private List<Grant> read(String template, String object) {
    return connection.list(
        SqlQuery.fromTemplate(template, object),
        row -> new Grant(row.getString(1), row.getString(2), row.getString(3), row.getBoolean(4)));
  }

  /** Whether nobody has granted or revoked anything on a table since it was created. */
  boolean areUntouched(TargetTable table) {
    Set<Grant> defaults = Set.copyOf(read("postgresql/default-grants", table.schema().name()));
    // A table has no list of privileges until its first GRANT or REVOKE.
    SqlQuery hasList =
        SqlQuery.of(
            "SELECT relacl IS NOT NULL FROM pg_class WHERE oid = CAST(? AS regclass)",
            table.qualified());
    return defaults.equals(Set.copyOf(onTable(table)))
        && !(defaults.isEmpty() && connection.isTrue(hasList));
  }

  boolean roleExists(String role) {
    return role.isEmpty()
        || connection.isTrue(SqlQuery.of("SELECT TRUE FROM pg_roles WHERE rolname = ?", role));
  }

  void set(TargetTable table, List<Grant> wanted) {
    replace(table.qualified(), onTable(table), wanted);
  }

  void set(SchemaBatch schema, List<Grant> wanted) {
    replace("SCHEMA " + schema.quoted(), onSchema(schema.name()), wanted);
  }

  private void replace(String object, List<Grant> present, List<Grant> wanted) {
    if (Set.copyOf(present).equals(Set.copyOf(wanted))) {
      return;
    }
    present.stream().map(Grant::role).distinct().forEach(role -> revokeAll(object, role));
    for (Grant grant : wanted) {
      String column =
          grant.column().isEmpty() ? "" : " (" + connection.dialect().quote(grant.column()) + ")";
      String option = grant.grantable() ? " WITH GRANT OPTION" : "";
      connection.execute(
          "GRANT "
              + grant.privilege()
              + column
              + " ON "
              + object
              + " TO "
              + grantee(grant.role())
              + option);
    }
  }

  void revokeAll(String object, String role) {
    connection.execute("REVOKE ALL ON " + object + " FROM " + grantee(role) + " CASCADE");
  }

  private String grantee(String role) {
    return role.isEmpty() ? "PUBLIC" : connection.dialect().quote(role);
  }
}
