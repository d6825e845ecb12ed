package io.combline.extractor.mysql.ddl;

import io.combline.core.model.Column;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableName;
import io.combline.extractor.mysql.follow.FollowedTables;
import io.combline.extractor.mysql.schema.ForeignKeys;
import io.combline.extractor.mysql.schema.TableDraft;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterSpecificationContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.IfExistsContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.IfNotExistsContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.IndexColumnNamesContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.ReferenceDefinitionContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.antlr.v4.runtime.ParserRuleContext;

/** Applies the clauses of one CREATE TABLE or ALTER TABLE that add and drop foreign keys. */
final class ForeignKeyClauses {
  private static final int FIRST_MYSQL_WITH_INLINE_KEYS = 90_000;

  /**
   * A key as the statement declares it.
   *
   * @param constraint the name after CONSTRAINT, or ""
   * @param index the name after FOREIGN KEY, or ""
   */
  private record Declared(
      String constraint,
      String index,
      boolean ifNotExists,
      List<String> columns,
      ReferenceDefinitionContext reference) {}

  private final DdlSyntax syntax;
  private final ParserSettings settings;
  private final FollowedTables tables;
  private final TableName table;
  private final TableDraft draft;
  private final List<ForeignKey> before;
  private final String engineBefore;
  private final boolean alters;
  private final List<Declared> declared = new ArrayList<>();

  /** It must be made before the statement changes the draft. */
  ForeignKeyClauses(
      DdlSyntax syntax,
      ParserSettings settings,
      FollowedTables tables,
      TableName table,
      TableDraft draft) {
    this.syntax = syntax;
    this.settings = settings;
    this.tables = tables;
    this.table = table;
    this.draft = draft;
    this.before = List.copyOf(draft.foreignKeys());
    this.engineBefore = draft.traits().engine();
    this.alters = !draft.columns().isEmpty();
  }

  /** Reads the REFERENCES in a column's definition, which MySQL 8 ignores. */
  void addInline(String column, ReferenceDefinitionContext reference) {
    if (settings.mariaDb() || settings.version() >= FIRST_MYSQL_WITH_INLINE_KEYS) {
      declared.add(new Declared("", "", false, List.of(column), reference));
    }
  }

  /** Reads [ADD] [CONSTRAINT [name]] FOREIGN KEY [IF NOT EXISTS] [name] (…) REFERENCES …. */
  void add(ParserRuleContext node, ReferenceDefinitionContext reference) {
    List<Token> head = syntax.tokens(node).stream().takeWhile(token -> !token.is("(")).toList();
    int foreign = head.stream().takeWhile(token -> !token.is("FOREIGN")).toList().size();
    Token constraint = foreign == 0 ? Token.END : head.get(foreign - 1);
    Token index = head.get(head.size() - 1);
    declared.add(
        new Declared(
            constraint.is("ADD", "CONSTRAINT") ? "" : constraint.text(),
            index.is("KEY", "EXISTS") ? "" : index.text(),
            DdlSyntax.child(node, IfNotExistsContext.class).isPresent(),
            names(DdlSyntax.child(node, IndexColumnNamesContext.class).orElseThrow()),
            reference));
  }

  private List<String> names(IndexColumnNamesContext columns) {
    return syntax.columnNames(columns.indexColumnName());
  }

  /** Applies DROP FOREIGN KEY or DROP CONSTRAINT. */
  void drop(ParserRuleContext clause) {
    String name = syntax.text(clause);
    List<ForeignKey> keys = draft.foreignKeys();
    if (before.stream().anyMatch(key -> key.name().equalsIgnoreCase(name))) {
      if (mayBeSkipped(clause)) {
        keys.replaceAll(
            key -> key.name().equalsIgnoreCase(name) ? ForeignKeys.inDoubt(key).withName("") : key);
      }
      keys.removeIf(key -> key.name().equalsIgnoreCase(name));
      return;
    }
    boolean existed =
        DdlSyntax.has(clause, "FOREIGN")
            && DdlSyntax.child(clause, IfExistsContext.class).isEmpty()
            && ForeignKeys.mayBeKeptBy(engineBefore)
            && ForeignKeys.mayBeKeptBy(draft.traits().engine());
    List<ForeignKey> candidates = keys.stream().filter(ForeignKeyNames::isUnsure).toList();
    if (existed && candidates.isEmpty()) {
      throw new UnsupportedDdlException(
          "its foreign key " + name + " was dropped, but was not known");
    }
    if (existed && candidates.size() == 1) {
      keys.removeAll(candidates);
    } else if (!candidates.isEmpty()) {
      keys.replaceAll(key -> candidates.contains(key) ? ForeignKeys.inDoubt(key) : key);
      tables.doubtKeys(table);
    }
  }

  /** MariaDB keeps a key despite DROP CONSTRAINT if another clause makes it copy the table. */
  private boolean mayBeSkipped(ParserRuleContext drop) {
    return settings.mariaDb()
        && DdlSyntax.has(drop, "CONSTRAINT")
        && drop.getParent().getRuleContexts(AlterSpecificationContext.class).stream()
            .anyMatch(clause -> !DdlSyntax.has(clause, "DROP") || DdlSyntax.has(clause, "PRIMARY"));
  }

  /** Adds the keys that were read. It must be called after the draft has all its columns. */
  void finish() {
    List<ForeignKey> keys = draft.foreignKeys();
    String engine = draft.traits().engine();
    if (!ForeignKeys.mayBeKeptBy(engine)) {
      keys.clear();
      return;
    }
    // The server drops a column only together with its keys.
    List<Integer> ids = draft.columns().stream().map(Column::id).toList();
    keys.removeIf(key -> !ids.containsAll(key.columns()));
    if (engineBefore.isEmpty() && !engine.isEmpty()) {
      // The old engine may have ignored them.
      keys.replaceAll(ForeignKeys::inDoubt);
    }
    ForeignKeyNames names = new ForeignKeyNames(table, before, settings, tables.selection());
    List<String> tested = new ArrayList<>();
    for (Declared one : declared) {
      // MariaDB tests this name against the old keys, even those that the statement drops.
      String label =
          !one.index().isEmpty()
              ? one.index()
              : !one.constraint().isEmpty() ? one.constraint() : one.columns().get(0);
      boolean exists =
          before.stream().anyMatch(key -> key.name().equalsIgnoreCase(label))
              || tested.stream().anyMatch(label::equalsIgnoreCase);
      tested.add(label);
      if (!one.ifNotExists() || !exists) {
        ForeignKey key = key(one, names.of(one.constraint(), one.index(), alters));
        boolean unsure = one.ifNotExists() && before.stream().anyMatch(ForeignKeyNames::isUnsure);
        boolean ignored =
            !key.parent().equals(table) && !new ChildTables(tables).mayBeParent(key.parent());
        add(unsure || ignored ? ForeignKeys.inDoubt(key.withName(unsure ? "" : key.name())) : key);
      }
    }
  }

  private void add(ForeignKey key) {
    // The server refuses a name twice, so the table's schema was read after this statement.
    if (draft.foreignKeys().stream()
        .anyMatch(
            old -> !ForeignKeyNames.isUnsure(old) && old.name().equalsIgnoreCase(key.name()))) {
      throw new UnsupportedDdlException("its foreign key " + key.name() + " was added again");
    }
    draft.foreignKeys().add(key);
  }

  private ForeignKey key(Declared one, String name) {
    ReferenceDefinitionContext reference = one.reference();
    List<Token> written = syntax.tokens(reference.tableName());
    TableName parent =
        tables
            .selection()
            .name(
                written.size() > 2 ? written.get(0).text() : table.schema(),
                written.get(written.size() - 1).text());
    List<String> parentColumns =
        reference.indexColumnNames() != null
            ? names(reference.indexColumnNames())
            : settings.mariaDb() ? one.columns() : primaryKey(parent);
    if (parentColumns.size() != one.columns().size()) {
      throw UnsupportedDdlException.notUnderstood();
    }
    String actions =
        reference.referenceAction() == null ? "" : reference.referenceAction().getText();
    return new ForeignKey(
        name,
        one.columns().stream()
            .map(
                column ->
                    draft.column(column).orElseThrow(UnsupportedDdlException::notUnderstood).id())
            .toList(),
        parent,
        parentColumns,
        ForeignKeys.action(actions, "DELETE"),
        ForeignKeys.action(actions, "UPDATE"));
  }

  /** Returns the names of the columns of a table's primary key, or none if they are not known. */
  private List<String> primaryKey(TableName parent) {
    Optional<TableDraft> known =
        parent.equals(table) ? Optional.of(draft) : tables.schema(parent).map(TableDraft::new);
    return known
        .map(
            found ->
                found.primaryKey().stream().map(found.build()::column).map(Column::name).toList())
        .orElse(List.of());
  }
}
