package io.combline.extractor.mysql.ddl;

import io.combline.core.model.TableName;
import io.combline.extractor.mysql.follow.Cascades;
import io.combline.extractor.mysql.follow.FollowedTables;
import io.combline.extractor.mysql.follow.Lookups;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Handles changes that were logged as statements instead of rows. Their rows are unknown, so each
 * table that they may have written must be copied again. Those are the tables that they name, or
 * all tables if a trigger, view or stored function is involved.
 */
final class DmlStatements {
  static final String REASON =
      "it may have been changed by a statement that was logged in place of its rows";

  private final FollowedTables tables;
  private final Cascades cascades;
  private final Lookups lookups;
  private final Map<String, Lookups.Indirections> bySchema = new HashMap<>();
  private final Set<TableName> views = new HashSet<>();
  private final Set<TableName> triggered = new HashSet<>();
  private final Set<TableName> triggersInLog = new HashSet<>();

  /**
   * The tables that statements wrote (here) and read (below) before the position at which we read
   * the catalog. A trigger or view that was dropped in between is missing from that catalog, so its
   * DROP makes us doubt those statements.
   */
  private final Set<TableName> writtenEarly = new HashSet<>();

  private final Set<TableName> readEarly = new HashSet<>();

  DmlStatements(FollowedTables tables, Cascades cascades, Lookups lookups) {
    this.tables = tables;
    this.cascades = cascades;
    this.lookups = lookups;
  }

  void apply(String verb, LoggedStatement statement) {
    Set<TableName> targets = targets(verb, statement);
    Set<TableName> named = statement.possibleTables(1, Integer.MAX_VALUE);
    named.stream().map(TableName::schema).distinct().forEach(this::lookUp);
    if (callsFunction(statement, statement.at())
        || !Collections.disjoint(named, views)
        || !Collections.disjoint(targets, triggered)
        || targets.stream().anyMatch(this::mayHideTriggers)
        || reachesFurther(statement, targets)) {
      tables.lostAll(REASON);
      return;
    }
    targets.stream().filter(this::lookedUpLater).forEach(writtenEarly::add);
    named.stream().filter(this::lookedUpLater).forEach(readEarly::add);
    for (TableName target : targets) {
      if (!verb.equals("INSERT") || statement.contains("UPDATE")) {
        cascades.updated(target, column -> true);
      }
      if (!verb.equals("INSERT") && !verb.equals("UPDATE")) {
        cascades.deleted(target);
      }
      tables.lost(target, REASON);
    }
  }

  /** Handles CREATE TABLE … SELECT, which may call stored functions that write to any table. */
  void checkCallsIfSelecting(LoggedStatement statement) {
    if (!statement.seek("SELECT").equals(Token.END) && callsFunction(statement, statement.at())) {
      tables.lostAll(REASON);
    }
  }

  /**
   * Returns the tables that a statement may write. The cursor is left after the target if there can
   * be only one, and otherwise after the verb.
   */
  private static Set<TableName> targets(String verb, LoggedStatement statement) {
    statement.skipAll("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "QUICK", "IGNORE", "INTO");
    if (verb.equals("LOAD")) {
      statement.seek("TABLE");
    }
    if (verb.equals("INSERT") || verb.equals("REPLACE") || verb.equals("LOAD")) {
      return Set.of(statement.table());
    }
    int end = statement.at();
    for (int depth = 0; end < statement.tokens().size(); end++) {
      Token token = statement.token(end);
      depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
      if (depth == 0
          && (token.is("WHERE")
              || (token.is("SET") && !statement.token(end - 1).is("CHARACTER")))) {
        break;
      }
    }
    return statement.possibleTables(statement.at(), end);
  }

  private static boolean callsFunction(LoggedStatement statement, int from) {
    return IntStream.range(from, statement.tokens().size())
        .anyMatch(
            i ->
                statement.token(i).isName()
                    && statement.token(i + 1).is("(")
                    && !BuiltIns.has(statement.token(i).keyword()));
  }

  /**
   * Returns whether a table may have triggers that the user cannot see. An unselected table is
   * assumed to have none, or else each write to a heartbeat table would cause copies.
   */
  private boolean mayHideTriggers(TableName target) {
    Lookups.Indirections found = bySchema.get(target.schema());
    return found != null && !found.triggersVisible() && tables.isKnown(target);
  }

  private boolean lookedUpLater(TableName table) {
    Lookups.Indirections found = bySchema.get(table.schema());
    return found != null && tables.isBefore(found.asOf());
  }

  /**
   * Returns whether the statement opened a database that its text does not name. MySQL logs that
   * list, which reveals a trigger or view that is hidden from the user.
   */
  private boolean reachesFurther(LoggedStatement statement, Set<TableName> targets) {
    Set<String> schemas =
        Stream.concat(targets.stream(), statement.tablesRead().stream())
            .map(TableName::schema)
            .collect(Collectors.toSet());
    return statement.settings().query().accessedDatabases().stream()
        .map(database -> tables.selection().name(database, "").schema())
        .anyMatch(schema -> !schemas.contains(schema) && !tables.knownIn(schema).isEmpty());
  }

  private void lookUp(String schema) {
    if (!schema.isEmpty() && !bySchema.containsKey(schema)) {
      Lookups.Indirections found = lookups.indirections(schema);
      bySchema.put(schema, found);
      views.addAll(found.views());
      triggered.addAll(found.triggered());
    }
  }

  void viewCreated(TableName view) {
    views.add(view);
  }

  void triggerCreated(TableName trigger, TableName table) {
    triggersInLog.add(trigger);
    triggered.add(table);
  }

  void renamed(TableName from, TableName to) {
    gone(from::equals);
    for (Set<TableName> names : List.of(views, triggered)) {
      if (names.contains(from)) {
        names.add(to);
      }
    }
  }

  /**
   * Notes that tables were dropped or renamed. A catalog that was read later does not show their
   * triggers, so earlier statements on them may have been misjudged.
   */
  void gone(Predicate<TableName> which) {
    doubt(writtenEarly, which);
  }

  void viewDropped(TableName view) {
    doubt(readEarly, view::equals);
  }

  void triggerDropped(TableName trigger) {
    if (!triggersInLog.remove(trigger)) {
      doubt(writtenEarly, table -> table.schema().equals(trigger.schema()));
    }
  }

  private void doubt(Set<TableName> judged, Predicate<TableName> which) {
    if (judged.stream().filter(which).anyMatch(this::lookedUpLater)) {
      tables.lostAll(REASON);
      judged.removeIf(which);
    }
  }
}
