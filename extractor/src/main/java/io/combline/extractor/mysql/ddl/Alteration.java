package io.combline.extractor.mysql.ddl;

import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import io.combline.core.model.UniqueKey;
import io.combline.extractor.common.Columns;
import io.combline.extractor.mysql.follow.FollowedTables;
import io.combline.extractor.mysql.schema.CharacterSets;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.Constant;
import io.combline.extractor.mysql.schema.SqlType;
import io.combline.extractor.mysql.schema.TableDraft;
import io.combline.extractor.mysql.schema.TableTraits;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByAddCheckTableConstraintContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByAddColumnContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByAddColumnsContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByAddDefinitionsContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByAddForeignKeyContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByAddIndexContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByAddPrimaryKeyContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByAddSpecialIndexContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByAddUniqueKeyContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByAlterIndexIgnoreContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByAlterIndexVisibilityContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByChangeColumnContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByChangeDefaultContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByConvertCharactersetContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByDefaultCharsetContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByDisableKeysContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByDropColumnContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByDropConstraintCheckContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByDropForeignKeyContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByDropIndexContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByDropPrimaryKeyContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByEnableKeysContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByForceContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByLockContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByModifyColumnContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByOrderContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByRenameColumnContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByRenameContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByRenameIndexContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterBySetAlgorithmContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByTableOptionContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterByValidateContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterSpecificationContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterTableContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.ColumnDefinitionContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.IfExistsContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.IfNotExistsContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.TableOptionContext;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.ParserRuleContext;

/**
 * Applies the clauses of one ALTER TABLE to a draft. As in the server, every clause refers to the
 * columns by their names in the old table, and only FIRST and AFTER take effect in sequence.
 */
final class Alteration {
  private static final Set<Class<?>> WITHOUT_EFFECT =
      Set.of(
          AlterByTableOptionContext.class,
          AlterByRenameContext.class,
          AlterByAddIndexContext.class,
          AlterByAddSpecialIndexContext.class,
          AlterByAddCheckTableConstraintContext.class,
          AlterByAlterIndexIgnoreContext.class,
          AlterByAlterIndexVisibilityContext.class,
          AlterByDisableKeysContext.class,
          AlterByEnableKeysContext.class,
          AlterByForceContext.class,
          AlterByLockContext.class,
          AlterBySetAlgorithmContext.class,
          AlterByValidateContext.class,
          AlterByOrderContext.class,
          AlterByDefaultCharsetContext.class,
          AlterByConvertCharactersetContext.class);

  /**
   * Where a new or moved column goes.
   *
   * @param after the name of the column that it follows, or "" for FIRST. If it is absent, the
   *     column goes last.
   */
  private record ColumnPosition(Column column, Optional<String> after) {}

  private final DdlSyntax syntax;
  private final ParserSettings settings;
  private final TableSchema before;
  private final TableDraft draft;
  private final Definitions definitions;
  private final List<ColumnPosition> placements = new ArrayList<>();

  /** The ids of the old columns that a clause has dropped or changed. */
  private final Set<Integer> claimed = new HashSet<>();

  Alteration(DdlSyntax syntax, ParserSettings settings, FollowedTables tables, TableSchema before) {
    this.syntax = syntax;
    this.settings = settings;
    this.before = before;
    this.draft = new TableDraft(before);
    this.definitions = new Definitions(syntax, settings, tables, before.name(), draft);
  }

  TableDraft apply() {
    List<AlterSpecificationContext> clauses =
        syntax.statement(AlterTableContext.class).alterSpecification();
    List<TableOptionContext> options =
        clauses.stream()
            .flatMap(clause -> clause.getRuleContexts(TableOptionContext.class).stream())
            .toList();
    boolean charsetNamed = definitions.options(options);
    Optional<String> convertTo = Optional.empty();
    for (AlterSpecificationContext clause : clauses) {
      if (clause instanceof AlterByConvertCharactersetContext
          || clause instanceof AlterByDefaultCharsetContext) {
        Optional<String> charset = ParsedType.charset(syntax.tokens(clause));
        definitions.defaultCharset(syntax.tokens(clause));
        if (charsetNamed) {
          // How the server combines several such clauses depends on its version.
          draft.charset(draft.traits().charset(), "");
        }
        charsetNamed = true;
        convertTo = clause instanceof AlterByConvertCharactersetContext ? charset : convertTo;
      }
    }
    // Keys are dropped before any is added, so that a new one may take an old one's name.
    List<AlterSpecificationContext> others = new ArrayList<>();
    for (AlterSpecificationContext clause : clauses) {
      if (!dropKey(clause) && !WITHOUT_EFFECT.contains(clause.getClass())) {
        others.add(clause);
      }
    }
    others.forEach(this::apply);
    placements.forEach(this::place);
    convertTo.ifPresent(charset -> draft.columns().replaceAll(column -> convert(column, charset)));
    Set<Integer> ids = draft.columns().stream().map(Column::id).collect(Collectors.toSet());
    draft.uniqueKeys().removeIf(key -> !ids.containsAll(key.columns()));
    definitions.finish();
    if (draft.columns().stream()
            .map(column -> column.name().toLowerCase(Locale.ROOT))
            .distinct()
            .count()
        < ids.size()) {
      throw UnsupportedDdlException.notUnderstood();
    }
    return draft;
  }

  /** Returns what follows DEFAULT in a column that the statement defines. */
  List<Token> defaultClause(Column column) {
    return definitions.defaultClause(column.id());
  }

  private boolean dropKey(AlterSpecificationContext clause) {
    List<String> names = syntax.names(clause);
    if (clause instanceof AlterByDropPrimaryKeyContext) {
      draft.uniqueKeys().removeIf(UniqueKey::primary);
    } else if (clause instanceof AlterByDropIndexContext) {
      dropUniqueKey(names.get(0));
    } else if (clause instanceof AlterByDropForeignKeyContext
        || clause instanceof AlterByDropConstraintCheckContext) {
      String name = syntax.text(clause);
      if (!DdlSyntax.has(clause, "CHECK")) {
        definitions.dropForeignKey(clause);
      }
      if (DdlSyntax.has(clause, "CONSTRAINT")) {
        dropUniqueKey(name);
      }
    } else if (clause instanceof AlterByRenameIndexContext) {
      List<UniqueKey> renamed =
          before.uniqueKeys().stream()
              .filter(key -> key.name().equalsIgnoreCase(names.get(0)))
              .map(key -> new UniqueKey(names.get(1), false, key.columns()))
              .toList();
      dropUniqueKey(names.get(0));
      draft.uniqueKeys().addAll(renamed.size() == 1 ? renamed : List.of());
    } else {
      return false;
    }
    return true;
  }

  /**
   * Drops a unique key. The server names an unnamed key after its first column, and appends a
   * number if that name is taken. We store such a key without the number.
   */
  private void dropUniqueKey(String name) {
    String stem = name.replaceFirst("_\\d+$", "");
    boolean exact = before.uniqueKeys().stream().anyMatch(key -> key.name().equalsIgnoreCase(name));
    draft
        .uniqueKeys()
        .removeIf(
            key ->
                before.uniqueKeys().contains(key)
                    && key.name().equalsIgnoreCase(exact ? name : stem));
  }

  private void apply(AlterSpecificationContext clause) {
    List<String> names = syntax.names(clause);
    if (clause instanceof AlterByAddColumnContext add) {
      add(add, names.get(0), add.columnDefinition());
    } else if (clause instanceof AlterByAddColumnsContext add) {
      for (int i = 0; i < names.size(); i++) {
        add(add, names.get(i), add.columnDefinition(i));
      }
    } else if (clause instanceof AlterByAddDefinitionsContext add && add.ifNotExists() == null) {
      add.createDefinition()
          .forEach(
              part ->
                  definitions
                      .declare(part)
                      .ifPresent(
                          column -> placements.add(new ColumnPosition(column, position(add)))));
    } else if (clause instanceof AlterByAddPrimaryKeyContext
        || clause instanceof AlterByAddUniqueKeyContext
        || clause instanceof AlterByAddForeignKeyContext) {
      definitions.constraint(clause);
    } else if (clause instanceof AlterByModifyColumnContext modify) {
      redefine(modify, names.get(0), modify.columnDefinition());
    } else if (clause instanceof AlterByChangeColumnContext change) {
      redefine(change, names.get(1), change.columnDefinition());
    } else if (clause instanceof AlterByRenameColumnContext) {
      claim(clause).ifPresent(old -> replace(Columns.named(old, names.get(1))));
    } else if (clause instanceof AlterByDropColumnContext) {
      claim(clause).ifPresent(old -> draft.columns().remove(old));
    } else if (clause instanceof AlterByChangeDefaultContext change) {
      claim(clause).ifPresent(old -> changeDefault(old, change));
    } else {
      throw UnsupportedDdlException.notUnderstood();
    }
  }

  private Optional<Column> old(String name) {
    return before.columns().stream()
        .filter(column -> column.name().equalsIgnoreCase(name))
        .findFirst();
  }

  /**
   * Returns the old column that a clause names first, and notes that the clause changes it. The
   * result is empty if the clause says IF EXISTS and there is no such column.
   */
  private Optional<Column> claim(ParserRuleContext clause) {
    String name = syntax.names(clause).get(0);
    Optional<Column> old = old(name);
    boolean skipped =
        DdlSyntax.child(clause, IfExistsContext.class).isPresent()
            && placements.stream().noneMatch(added -> added.column().name().equalsIgnoreCase(name));
    if (old.isPresent() ? !claimed.add(old.get().id()) : !skipped) {
      throw UnsupportedDdlException.notUnderstood();
    }
    return old;
  }

  private void add(ParserRuleContext clause, String name, ColumnDefinitionContext definition) {
    if (DdlSyntax.child(clause, IfNotExistsContext.class).isPresent() && old(name).isPresent()) {
      // MariaDB skips the column, but still adds its foreign key.
      if (!claimed.add(old(name).get().id())
          || syntax.tokens(definition).stream().anyMatch(token -> token.is("REFERENCES"))) {
        throw UnsupportedDdlException.notUnderstood();
      }
      return;
    }
    placements.add(
        new ColumnPosition(
            definitions.column(draft.newColumnId(), name, definition), position(clause)));
  }

  private void redefine(ParserRuleContext clause, String name, ColumnDefinitionContext definition) {
    claim(clause)
        .ifPresent(
            old -> {
              Column column = definitions.column(old.id(), name, definition);
              draft.markRedefined(column.id());
              replace(column);
              if (position(clause).isPresent()) {
                placements.add(new ColumnPosition(column, position(clause)));
              }
            });
  }

  private void changeDefault(Column old, AlterByChangeDefaultContext clause) {
    ColumnTraits traits = ColumnTraits.of(old);
    ParsedType declared = new ParsedType(SqlType.of(old), traits.charset());
    // After DROP DEFAULT, MySQL and MariaDB store different values, so the default is unknown.
    Optional<Constant> defaultValue =
        clause.defaultValue() == null
            ? Optional.empty()
            : Defaults.of(syntax.tokens(clause.defaultValue()), declared, settings);
    replace(traits.withDefaultValue(defaultValue).applyTo(old, old.sourceType()));
  }

  private Optional<String> position(ParserRuleContext clause) {
    if (DdlSyntax.has(clause, "AFTER")) {
      return Optional.of(syntax.text(clause));
    }
    return DdlSyntax.has(clause, "FIRST") ? Optional.of("") : Optional.empty();
  }

  private void replace(Column changed) {
    draft.columns().replaceAll(column -> column.id() == changed.id() ? changed : column);
  }

  private void place(ColumnPosition placement) {
    List<Column> columns = draft.columns();
    columns.remove(placement.column());
    int index =
        placement
            .after()
            .map(
                name ->
                    name.isEmpty()
                        ? 0
                        : 1
                            + columns.indexOf(
                                draft
                                    .column(name)
                                    .orElseThrow(UnsupportedDdlException::notUnderstood)))
            .orElse(columns.size());
    columns.add(index, placement.column());
  }

  /**
   * Applies CONVERT TO to one column. A TEXT column that no other clause redefines grows, so that
   * it holds as many characters as before.
   */
  private Column convert(Column column, String charset) {
    SqlType type = SqlType.of(column);
    ColumnTraits traits = ColumnTraits.of(column);
    if (!type.hasCharset()) {
      return column;
    }
    if (charset.equals(CharacterSets.BINARY) || traits.charset().equals(CharacterSets.BINARY)) {
      throw UnsupportedDdlException.notUnderstood();
    }
    if (!type.labels().stream()
        .allMatch(label -> CharacterSets.spellAlike(label, traits.charset(), charset))) {
      // Both servers keep a label's bytes, and read them in the new character set.
      throw new UnsupportedDdlException(
          "CONVERT TO may have changed the labels of " + column.name());
    }
    if (type.isLargeObject()
        && before.columns().contains(column)
        && !claimed.contains(column.id())) {
      int oldWidth =
          traits.charset().equals(TableTraits.INHERITED_CHARSET)
              ? 1
              : CharacterSets.width(traits.charset());
      type =
          SqlType.largeObject(
              "text", type.largeObjectBytes() / oldWidth * CharacterSets.width(charset));
    }
    draft.markRedefined(column.id());
    // A column that the same statement defines may keep a collation of its own.
    boolean follows = before.has(column.id()) && !claimed.contains(column.id());
    return traits
        .withCharset(charset, follows ? draft.traits().collation() : "")
        .applyTo(column, type.toString());
  }
}
