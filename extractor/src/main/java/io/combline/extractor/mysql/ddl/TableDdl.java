package io.combline.extractor.mysql.ddl;

import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.follow.Cascades;
import io.combline.extractor.mysql.follow.FollowedTables;
import io.combline.extractor.mysql.follow.Lookups;
import io.combline.extractor.mysql.follow.ZoneConverter;
import io.combline.extractor.mysql.partition.MisplacedRows;
import io.combline.extractor.mysql.schema.TableDraft;
import io.combline.extractor.mysql.schema.TableTraits;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.ColumnCreateTableContext;
import java.util.List;
import java.util.Optional;

/**
 * Handles the statements that create, alter, truncate and drop one table. Each method takes a
 * statement whose cursor is just after the word TABLE or INDEX.
 */
final class TableDdl {
  private final FollowedTables tables;
  private final Cascades cascades;
  private final TableRenames renames;
  private final ChildTables children;
  private final Lookups lookups;
  private final ZoneConverter zones;
  private final MisplacedRows misplaced;

  TableDdl(FollowedTables tables, Cascades cascades, TableRenames renames, Lookups lookups) {
    this.tables = tables;
    this.cascades = cascades;
    this.renames = renames;
    this.children = new ChildTables(tables);
    this.lookups = lookups;
    this.zones = lookups.zones();
    this.misplaced = lookups.misplacedRows();
  }

  void create(LoggedStatement statement) {
    // CREATE TABLE IF NOT EXISTS is logged even if the table existed, but then it has no XID.
    boolean mayHaveExisted = statement.takeIfExists() && !statement.settings().query().hasXid();
    TableName name = statement.table();
    if (mayHaveExisted && tables.schema(name).isPresent() && !statement.contains("SELECT")) {
      return;
    }
    cascades.redefined(name, statement.token(1).is("OR"));
    boolean shadow = tables.isShadow(name);
    if (shadow || tables.isPublished(name)) {
      create(name, statement, shadow, mayHaveExisted);
      confirmDeclaredKeys(name, statement);
    }
    if (mayHaveExisted) {
      children.parentMayBeReplaced(name);
    } else {
      cascades.keysReloaded(name);
      children.parentReplaced(name);
    }
  }

  /** The server may have put InnoDB in the place of an engine that would have ignored the keys. */
  private void confirmDeclaredKeys(TableName name, LoggedStatement statement) {
    if (statement.contains("REFERENCES")
        && tables.schema(name).filter(table -> table.foreignKeys().isEmpty()).isPresent()) {
      tables.confirmKeys(name);
    }
  }

  private void create(
      TableName name, LoggedStatement statement, boolean shadow, boolean mayHaveExisted) {
    try {
      if (mayHaveExisted || statement.contains("SELECT")) {
        throw new UnsupportedDdlException("it was created with rows that the log does not show");
      }
      TableDraft draft = define(name, statement);
      // The log does not say which engine was the session's default.
      String engine = draft.traits().engine();
      if (engine.isEmpty()
          && !statement.settings().mariaDb()
          && statement.settings().query().hasXid()) {
        // Of the engines that the log can follow, MySQL gives an XID only to InnoDB's DDL.
        draft.engine("innodb");
      }
      TableTraits.whyUnlogged(engine.isEmpty() ? lookups.engine(name) : engine)
          .ifPresentOrElse(
              reason -> tables.appeared(name, reason),
              () -> tables.created(draft.created(name, shadow)));
    } catch (UnsupportedDdlException e) {
      tables.appeared(name, e.reason());
    }
  }

  private TableDraft define(TableName name, LoggedStatement statement) {
    List<Token> body = statement.rest();
    statement.take("(");
    if (statement.take("LIKE")) {
      TableName model = statement.table();
      TableDraft draft =
          tables
              .schema(model)
              .filter(unused -> !statement.settings().query().doubtful())
              .map(TableDraft::new)
              .orElseThrow(
                  () ->
                      new UnsupportedDdlException(
                          "it was created like " + model + ", which is not followed"));
      draft.foreignKeys().clear();
      return draft;
    }
    DdlSyntax syntax = new DdlSyntax("CREATE", body);
    ColumnCreateTableContext create = syntax.statement(ColumnCreateTableContext.class);
    TableDraft draft = new TableDraft(name);
    Definitions definitions = new Definitions(syntax, statement.settings(), tables, name, draft);
    definitions.options(create.tableOption());
    create
        .createDefinitions()
        .createDefinition()
        .forEach(part -> definitions.declare(part).ifPresent(draft.columns()::add));
    definitions.finish();
    new EqualLabels(lookups, name, statement.settings()).forgetDefaults(draft);

    new PartitionClauses(statement, zones).define(draft);
    return draft;
  }

  void alter(LoggedStatement statement) {
    boolean ignores = statement.token(1).is("IGNORE") || statement.token(2).is("IGNORE");
    statement.takeIfExists();
    TableName name = statement.table();
    List<Token> body = statement.rest();
    AlterOutline outline = new AlterOutline(statement);
    cascades.redefined(name, outline.dropsConstraint() || outline.reusesColumnName());
    if (statement.contains("VERSIONING")) {
      cascades.versioningChanged(name);
    }
    boolean mayBeParent = children.mayBeParent(name);
    Optional<TableSchema> before = tables.schema(name);
    if (ignores) {
      tables.lost(name, "ALTER IGNORE may have dropped or changed some of its rows");
    } else if (outline.replacesTablespace()) {
      tables.lost(name, "a tablespace of it was discarded or imported");
    } else if (statement.contains("REFERENCES")
        && outline.newName().filter(to -> !to.schema().equals(name.schema())).isPresent()) {
      tables.lost(
          name, "it got a foreign key while it moved, and the parent may be in either schema");
    } else if (outline.partitionOperation().isEmpty()) {
      change(name, body, statement);
    } else {
      new PartitionDdl(
              tables,
              zones,
              misplaced,
              name,
              statement.with(outline.partitionOperation(), statement.settings()))
          .apply();
    }
    confirmDeclaredKeys(name, statement);
    if (mayBeParent) {
      children.columnsRenamed(name, outline.renamedColumns());
    }
    alteredAsParent(name, statement, outline.mayDropIndex());
    if (!statement.settings().query().doubtful()
        && (statement.contains("FORCE")
            || (statement.contains("FOREIGN")
                && statement.contains("REFERENCES")
                && statement.settings().query().checksForeignKeys()))) {
      cascades.keysReloaded(name);
    }
    ColumnRenames renamed = new ColumnRenames(outline, before, tables.schema(name));
    if (mayBeParent && !statement.settings().mariaDb() && !renamed.isEmpty()) {
      cascades.mayStopCascading(name, renamed::mayBreak);
    }
    if (outline.newName().isPresent() && statement.contains(",")) {
      mayBeCopiedAndRenamed(name, statement);
    }
    outline
        .partner()
        .ifPresent(
            partner -> tables.appeared(partner, "it traded rows with a partition of " + name));
    outline
        .newName()
        .filter(to -> !to.equals(name))
        .ifPresent(to -> renames.apply(List.of(new TableRenames.Step(name, to)), statement));
  }

  /**
   * If a server copies a table as it renames it, MariaDB loses the keys of the table and to it.
   * MySQL still lists those to it, but ignores them. With {@code old_alter_table}, which the log
   * does not show, any second clause makes a copy. A new key to the table itself then keeps the old
   * name on MariaDB.
   */
  private void mayBeCopiedAndRenamed(TableName name, LoggedStatement statement) {
    if (statement.settings().mariaDb()) {
      if (statement.contains("REFERENCES") && refersToItself(name)) {
        tables.lost(
            name, "it got a foreign key while it was renamed, which may refer to either name");
      }
      children.doubtAllOf(name);
    } else {
      cascades.mayStopCascading(name, key -> true);
    }
  }

  private boolean refersToItself(TableName name) {
    return tables.schema(name).stream()
        .flatMap(table -> table.cascadingKeys().stream())
        .anyMatch(key -> key.parent().equals(name));
  }

  /** MariaDB lets a referenced index be dropped while {@code foreign_key_checks} is off. */
  private void alteredAsParent(TableName name, LoggedStatement statement, boolean mayDropIndex) {
    ParserSettings settings = statement.settings();
    if (mayDropIndex && settings.mariaDb() && !settings.query().checksForeignKeys()) {
      children.parentReplaced(name);
    } else {
      children.parentAltered(name);
    }
  }

  /**
   * Handles CREATE INDEX and DROP INDEX. A new unique index is not tracked, which at worst costs a
   * re-copy if the present key is dropped later.
   */
  void index(LoggedStatement statement, boolean drops) {
    statement.take("ONLINE", "OFFLINE");
    statement.takeIfExists();
    Token index = new Token(Token.Kind.QUOTED_NAME, statement.next().text());
    statement.seek("ON");
    TableName name = statement.table();
    if (drops) {
      change(
          name,
          List.of(new Token(Token.Kind.WORD, "DROP"), new Token(Token.Kind.WORD, "INDEX"), index),
          statement);
    }
    alteredAsParent(name, statement, drops);
  }

  private void change(TableName name, List<Token> clauses, LoggedStatement statement) {
    ParserSettings settings = statement.settings();
    TableSchema before = tables.schema(name).orElse(null);
    if (before == null) {
      return;
    }
    try {
      if (settings.query().doubtful()) {
        throw new UnsupportedDdlException(
            "an ALTER of its name failed, or was of a temporary table");
      }
      Alteration alteration =
          new Alteration(new DdlSyntax("ALTER", clauses), settings, tables, before);
      TableDraft draft = alteration.apply();
      tables.altering(name, draft::isRedefined);
      new PartitionClauses(statement, zones).alter(before, draft);
      EqualLabels labels = new EqualLabels(lookups, name, settings);
      // A shadow table that never had a row has nothing to keep right, so an online schema change
      // may alter it in any way.
      if (draft.traits().untouched()) {
        labels.forgetDefaults(draft);
        tables.created(draft.created(name, true));
        return;
      }
      labels.requireNone(before, draft);
      ValueChecks checks = new ValueChecks(settings.strict());
      AddedValues added = new AddedValues(new SessionZone(settings, zones));
      TableSchema after =
          SchemaDiff.of(
              before, draft, checks, column -> added.of(column, alteration.defaultClause(column)));
      if (!after.equals(before)) {
        checks.run(tables.sink(), name);
        tables.altered(name, after);
      }
    } catch (UnsupportedDdlException e) {
      tables.lost(name, e.reason());
    }
  }

  void truncate(LoggedStatement statement) {
    statement.take("TABLE");
    TableName name = statement.table();
    if (statement.settings().query().doubtful()) {
      tables.lost(name, "it may have been truncated");
    } else if (tables.schema(name).isPresent()) {
      tables.sink().truncated(name);
    }
  }

  void drop(TableName name) {
    cascades.redefined(name, true);
    cascades.keysReloaded(name);
    misplaced.emptied(name);
    tables.dropped(name);
  }
}
