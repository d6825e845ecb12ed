package io.combline.warehouse.access;

import io.combline.core.ComblineException;
import io.combline.warehouse.dialect.PostgresFamilyDialect;
import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.model.Grant;
import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetNames;
import io.combline.warehouse.sql.SqlQuery;
import io.combline.warehouse.sql.SqlTemplates;
import io.combline.warehouse.table.SchemaBatch;
import io.combline.warehouse.table.TargetTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries owners, grants and row security over when rows, or a name, pass from one table to
 * another.
 */
final class PostgresAccessControl implements AccessControl {
  private static final Logger LOG = LoggerFactory.getLogger(PostgresAccessControl.class);

  /**
   * @param appliesToUs whether the policies filter what Combline's own user sees
   */
  private record RowSecurity(boolean enabled, boolean forced, boolean appliesToUs, String owner) {}

  private final WarehouseConnection connection;
  private final PostgresFamilyDialect dialect;
  private final PostgresGrants grants;
  private final PostgresPolicies policies;

  PostgresAccessControl(WarehouseConnection connection, PostgresFamilyDialect dialect) {
    this.connection = connection;
    this.dialect = dialect;
    this.grants = new PostgresGrants(connection);
    this.policies = new PostgresPolicies(connection, dialect);
  }

  private RowSecurity rowSecurity(String table) {
    String sql =
        SqlTemplates.render(
            "postgresql/row-security", Map.of("hasRowSecurity", dialect.hasRowSecurity()));
    return connection
        .list(
            SqlQuery.of(sql, table),
            row ->
                new RowSecurity(
                    row.getBoolean(1), row.getBoolean(2), row.getBoolean(3), row.getString(4)))
        .stream()
        .findFirst()
        .orElse(new RowSecurity(false, false, false, ""));
  }

  private boolean hasRowSecurity(TargetTable table) {
    return rowSecurity(table.qualified()).enabled();
  }

  private void setRowSecurity(String table, String mode) {
    connection.execute("ALTER TABLE " + table + " " + mode + " ROW LEVEL SECURITY");
  }

  /** Forced row security is lifted within the transaction, so nobody else ever finds it lifted. */
  @Override
  public void withAllRows(String table, Runnable statements) {
    if (!rowSecurity(table).appliesToUs()) {
      statements.run();
      return;
    }
    try {
      setRowSecurity(table, "NO FORCE");
    } catch (ComblineException e) {
      throw new ComblineException(
          e.fault(),
          "Its row security applies to Combline's user, and cannot be lifted. Give that user BYPASSRLS. "
              + e.getMessage(),
          null);
    }
    statements.run();
    setRowSecurity(table, "FORCE");
  }

  @Override
  public List<Grant> grants(TargetTable table) {
    return grants.onTable(table);
  }

  @Override
  public void setGrants(TargetTable table, List<Grant> wanted) {
    grants.set(table, wanted);
  }

  @Override
  public void restoreGrants(TargetTable table, List<Grant> earlier) {
    Set<String> columns =
        table.record().columns().stream().map(TargetColumn::name).collect(Collectors.toSet());
    List<Grant> wanted = new ArrayList<>(grants(table));
    earlier.stream()
        .filter(
            grant ->
                (grant.column().isEmpty() || columns.contains(grant.column()))
                    && grants.roleExists(grant.role()))
        .forEach(wanted::add);
    setGrants(table, wanted);
  }

  @Override
  public void protectCopy(TargetTable copy, TargetTable original) {
    setGrants(copy, grants(original));
    copyRowSecurity(original, copy);
    String owner = rowSecurity(original.qualified()).owner();
    connection
        .tryInSavepoint(
            () ->
                connection.execute(
                    "ALTER TABLE " + copy.qualified() + " OWNER TO " + dialect.quote(owner)))
        .ifPresent(
            cause ->
                LOG.warn(
                    "{}: the copy of {} cannot be given to its owner. Run: GRANT CREATE ON SCHEMA {} TO {}; and then set the copy's owner. {}",
                    copy.schema().source(),
                    original.qualified(),
                    copy.schema().quoted(),
                    owner,
                    cause));
  }

  private void copyRowSecurity(TargetTable from, TargetTable to) {
    RowSecurity security = rowSecurity(from.qualified());
    if (security.enabled()) {
      setRowSecurity(to.qualified(), "ENABLE");
    }
    if (security.forced()) {
      setRowSecurity(to.qualified(), "FORCE");
    }
    policies
        .copy(from, to)
        .ifPresent(
            cause ->
                LOG.warn(
                    "{}: the policies of {} do not fit the table that takes its rows or its old name, which shows no rows until you create some for it. {}",
                    to.schema().source(),
                    from.qualified(),
                    cause));
  }

  @Override
  public void requireNoNewReaders(TargetTable from, TargetTable into) {
    if (hasRowSecurity(from) && !(hasRowSecurity(into) && policies.areSame(into, from))) {
      throw ComblineException.check(
          "It takes over %s, which lacks the row security of %s. Give both the same policies, or drop that table."
              .formatted(into.qualified(), from.qualified()));
    }
    List<Grant> before = grantsWithWithheld(from);
    List<String> newReaders =
        grantsWithWithheld(into).stream()
            .filter(grant -> grant.allowsReading() && !grant.isCoveredBy(before))
            .map(grant -> grant.role().isEmpty() ? "PUBLIC" : grant.role())
            .distinct()
            .toList();
    // Nobody has decided who may read a table such as gh-ost's new one, so the grants of its new
    // name apply.
    if (!newReaders.isEmpty() && !grants.areUntouched(from)) {
      throw ComblineException.check(
          "It takes over %s, where %s may read more than in %s. Give both the same grants, or drop that table."
              .formatted(into.qualified(), newReaders, from.qualified()));
    }
  }

  @Override
  public void protectName(TargetTable table, boolean isNew, TargetTable previous) {
    if (hasRowSecurity(previous)) {
      if (!hasRowSecurity(table)) {
        // The table's own policies have had no effect, and with row security they would let further
        // roles in.
        policies.dropAll(table);
        copyRowSecurity(previous, table);
      } else if (!policies.areSame(table, previous)) {
        throw ComblineException.check(
            "It takes the old name of %s, whose policies differ from those of %s. Give both the same."
                .formatted(previous.qualified(), table.qualified()));
      }
    }
    List<Grant> own = grants(table);
    List<Grant> ofName = grantsWithWithheld(previous);
    List<Grant> wanted = isNew ? ofName : readableInBoth(own, ofName);
    if (!Set.copyOf(wanted).equals(Set.copyOf(own))) {
      setGrants(table, List.of());
      restoreGrants(table, wanted);
    }
  }

  /** Narrows a table's own grants so that a role may read only what both lists allow. */
  private static List<Grant> readableInBoth(List<Grant> own, List<Grant> others) {
    List<Grant> wanted = new ArrayList<>();
    own.stream()
        .filter(grant -> !grant.allowsReading() || grant.isCoveredBy(others))
        .forEach(wanted::add);
    others.stream()
        .filter(
            grant -> grant.allowsReading() && grant.isCoveredBy(own) && !grant.isCoveredBy(wanted))
        .forEach(wanted::add);
    return wanted;
  }

  private List<Grant> grantsWithWithheld(TargetTable table) {
    return Stream.concat(grants(table).stream(), table.loaded().withheld().stream()).toList();
  }

  @Override
  public void protectConflicts(SchemaBatch schema) {
    if (dialect.hasRowSecurity()) {
      connection.executeResults(
          SqlQuery.fromTemplate(
              "postgresql/guard-conflicts", schema.table(TargetNames.CONFLICTS_TABLE).qualified()));
    }
  }

  @Override
  public void openLike(SchemaBatch schema, String model) {
    grants.set(schema, grants.onSchema(model));
  }

  @Override
  public void closeLike(SchemaBatch schema, String model) {
    List<Grant> allowed = grants.onSchema(model);
    for (Grant grant : grants.onSchema(schema.name())) {
      if (!grant.isCoveredBy(allowed)) {
        grants.revokeAll("SCHEMA " + schema.quoted(), grant.role());
      }
    }
  }

  @Override
  public void closeToAll(SchemaBatch schema) {
    grants.set(schema, List.of());
  }
}
