package io.combline.extractor.mysql.ddl;

import io.combline.core.model.Column;
import io.combline.core.model.TableName;
import io.combline.core.model.UniqueKey;
import io.combline.extractor.mysql.follow.FollowedTables;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.Constant;
import io.combline.extractor.mysql.schema.Constants;
import io.combline.extractor.mysql.schema.GeneratedColumns;
import io.combline.extractor.mysql.schema.SqlType;
import io.combline.extractor.mysql.schema.TableDraft;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AutoIncrementColumnConstraintContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.ColumnDeclarationContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.ColumnDefinitionContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.CommentColumnConstraintContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.ConstraintDeclarationContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.CreateDefinitionContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.DefaultColumnConstraintContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.GeneratedColumnConstraintContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.IfNotExistsContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.IndexColumnNameContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.IndexColumnNamesContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.IndexDeclarationContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.NullColumnConstraintContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.PrimaryKeyColumnConstraintContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.ReferenceColumnConstraintContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.ReferenceDefinitionContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.SerialDefaultColumnConstraintContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.TableOptionCharsetContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.TableOptionCollateContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.TableOptionCommentContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.TableOptionConnectionContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.TableOptionContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.TableOptionEngineContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.TableOptionUnionContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.TableOptionWithSystemVersioningContext;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.UniqueKeyColumnConstraintContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.ParserRuleContext;

/** Reads the columns, keys and options that CREATE TABLE and ALTER TABLE have in common. */
final class Definitions {
  static final String PRIMARY = "PRIMARY";

  /** A unique key whose columns are known only by name, since they may not have ids yet. */
  private record NamedKey(String name, List<String> columns) {}

  private final DdlSyntax syntax;
  private final ParserSettings settings;
  private final ForeignKeyClauses foreignKeys;
  private final TableDraft draft;
  private final List<NamedKey> keys = new ArrayList<>();

  private final Map<Integer, GeneratedColumns.Expression> expressions = new HashMap<>();
  private final List<Column> oldColumns;
  private final Map<Integer, List<Token>> defaultClauses = new HashMap<>();

  Definitions(
      DdlSyntax syntax,
      ParserSettings settings,
      FollowedTables tables,
      TableName table,
      TableDraft draft) {
    this.syntax = syntax;
    this.settings = settings;
    this.foreignKeys = new ForeignKeyClauses(syntax, settings, tables, table, draft);
    this.draft = draft;
    this.oldColumns = List.copyOf(draft.columns());
    if (settings.changesMeanings()) {
      throw new UnsupportedDdlException(
          "it was defined or changed under an SQL mode that gives types other meanings");
    }
  }

  /**
   * Reads the table's options. This must come before the columns, which inherit the table's
   * character set.
   *
   * @return whether they name a character set or collation
   */
  boolean options(List<TableOptionContext> options) {
    List<Token> charsetWords = new ArrayList<>();
    for (TableOptionContext option : options) {
      if (option instanceof TableOptionEngineContext) {
        draft.engine(syntax.text(option).toLowerCase(Locale.ROOT));
      } else if (option instanceof TableOptionCommentContext) {
        draft.comment(syntax.text(option));
      } else if (option instanceof TableOptionCharsetContext
          || option instanceof TableOptionCollateContext) {
        charsetWords.addAll(syntax.tokens(option));
      } else if (option instanceof TableOptionWithSystemVersioningContext
          || option instanceof TableOptionUnionContext
          || option instanceof TableOptionConnectionContext) {
        throw UnsupportedDdlException.notUnderstood();
      }
    }
    defaultCharset(charsetWords);
    return !charsetWords.isEmpty();
  }

  /** Reads the words that may give the table a default character set or collation. */
  void defaultCharset(List<Token> words) {
    String charset = ParsedType.charset(words).orElse(draft.traits().charset());
    draft.charset(charset, CollationClause.of(words, charset).orElse(draft.traits().collation()));
  }

  /**
   * Reads one item of a table's definition. Returns the column that it declares, or empty if it is
   * a key.
   */
  Optional<Column> declare(CreateDefinitionContext definition) {
    if (definition instanceof ColumnDeclarationContext column) {
      return Optional.of(
          column(
              draft.newColumnId(),
              syntax.text((ParserRuleContext) column.getChild(0)),
              column.columnDefinition()));
    }
    if (definition instanceof ConstraintDeclarationContext constraint) {
      constraint(constraint.tableConstraint());
    } else if (!(definition instanceof IndexDeclarationContext)) {
      throw UnsupportedDdlException.notUnderstood();
    }
    return Optional.empty();
  }

  Column column(int id, String name, ColumnDefinitionContext definition) {
    List<Token> typeWords = new ArrayList<>(syntax.tokens(definition.dataType()));
    // The grammar may parse COLLATE as a part of the default, so it is searched for in the tokens.
    definition
        .columnConstraint()
        .forEach(
            part ->
                syntax.tokens(part).stream()
                    .dropWhile(word -> !word.is("COLLATE"))
                    .limit(2)
                    .forEach(typeWords::add));
    ParsedType declared = ParsedType.of(typeWords, draft.traits().charset(), settings);
    boolean serial =
        typeWords.get(0).is("SERIAL")
            || has(definition, SerialDefaultColumnConstraintContext.class);
    boolean autoIncrement =
        serial
            || definition.getRuleContexts(AutoIncrementColumnConstraintContext.class).stream()
                .anyMatch(part -> DdlSyntax.has(part, "AUTO_INCREMENT"));
    boolean generated = has(definition, GeneratedColumnConstraintContext.class);
    // With explicit_defaults_for_timestamp off, a TIMESTAMP is NOT NULL and may default to the
    // current time without saying so.
    boolean oldRules =
        declared.type().family() == SqlType.Family.TIMESTAMP
            && !settings.query().explicitTimestamps()
            && !generated;
    boolean primary = has(definition, PrimaryKeyColumnConstraintContext.class);
    boolean nullable =
        last(definition, NullColumnConstraintContext.class)
                .map(part -> syntax.tokens(part).size() == 1)
                .orElse(!oldRules)
            && !autoIncrement;
    Optional<List<Token>> clause =
        last(definition, DefaultColumnConstraintContext.class)
            .map(part -> syntax.tokens(part.defaultValue()));
    clause.ifPresent(tokens -> defaultClauses.put(id, tokens));
    Optional<Constant> defaultValue =
        clause
            .map(tokens -> Defaults.of(tokens, declared, settings))
            .orElseGet(
                () ->
                    oldRules && !nullable
                        ? Optional.empty()
                        : Defaults.without(declared.type(), nullable));
    // The server silently stores a question mark for a character of a label that the column's
    // character set lacks.
    if (!declared.type().labels().isEmpty() && !declared.charset().equals("utf8mb4")) {
      defaultValue = defaultValue.filter(value -> Constants.isAscii(String.valueOf(value.text())));
    }
    if (primary || serial || has(definition, UniqueKeyColumnConstraintContext.class)) {
      keys.add(new NamedKey(primary ? PRIMARY : "", List.of(name)));
    }
    definition
        .getRuleContexts(ReferenceColumnConstraintContext.class)
        .forEach(part -> foreignKeys.addInline(name, part.referenceDefinition()));
    last(definition, GeneratedColumnConstraintContext.class)
        .ifPresent(part -> expressions.put(id, expression(syntax.tokens(part))));
    if (generated && definition.getText().matches(".*ASROW(START|END).*")) {
      throw UnsupportedDdlException.notUnderstood();
    }
    return new Column(
        id,
        name,
        declared.type().toString(),
        declared.type().columnType(),
        nullable,
        last(definition, CommentColumnConstraintContext.class).map(syntax::text).orElse(""),
        null,
        new ColumnTraits(
                declared.charset(),
                declared.charset().isEmpty()
                    ? ""
                    : CollationClause.of(typeWords, declared.charset())
                        .orElse(draft.traits().collation()),
                generated || autoIncrement ? Optional.empty() : defaultValue,
                generated,
                Optional.empty(),
                Optional.empty(),
                autoIncrement)
            .attributes());
  }

  /** {@link Simplifier} has put the whole expression into the one token that is a number. */
  private GeneratedColumns.Expression expression(List<Token> clause) {
    return new GeneratedColumns.Expression(
        clause.stream()
            .filter(token -> token.kind() == Token.Kind.NUMBER)
            .map(Token::text)
            .collect(Collectors.joining()),
        clause.stream().noneMatch(token -> token.is("STORED", "PERSISTENT")),
        false);
  }

  /** Returns what follows DEFAULT in a column that was read, or no tokens if nothing does. */
  List<Token> defaultClause(int columnId) {
    return defaultClauses.getOrDefault(columnId, List.of());
  }

  private static boolean has(
      ColumnDefinitionContext column, Class<? extends ParserRuleContext> part) {
    return !column.getRuleContexts(part).isEmpty();
  }

  private static <T extends ParserRuleContext> Optional<T> last(
      ColumnDefinitionContext column, Class<T> part) {
    return column.getRuleContexts(part).stream().reduce((earlier, later) -> later);
  }

  /** Reads a primary, unique or foreign key or a CHECK, from a list of definitions or after ADD. */
  void constraint(ParserRuleContext node) {
    List<String> names = syntax.names(node);
    Optional<ReferenceDefinitionContext> reference =
        DdlSyntax.child(node, ReferenceDefinitionContext.class);
    if (reference.isPresent()) {
      foreignKeys.add(node, reference.get());
      return;
    }
    List<IndexColumnNameContext> parts =
        DdlSyntax.child(node, IndexColumnNamesContext.class)
            .map(IndexColumnNamesContext::indexColumnName)
            .orElse(List.of());
    boolean primary = DdlSyntax.has(node, PRIMARY);
    boolean indirect =
        parts.stream().anyMatch(part -> part.getText().contains("("))
            || node.getText().contains("USINGHASH");
    // IF NOT EXISTS tests the key's name. We do not track keys that are not unique, so we cannot
    // know whether this one was added.
    boolean doubtful = DdlSyntax.child(node, IfNotExistsContext.class).isPresent();
    if (primary && doubtful) {
      throw UnsupportedDdlException.notUnderstood();
    }
    if (primary || (DdlSyntax.has(node, "UNIQUE") && !indirect && !doubtful)) {
      keys.add(
          new NamedKey(
              primary ? PRIMARY : names.isEmpty() ? "" : names.get(names.size() - 1),
              syntax.columnNames(parts)));
    }
  }

  /** Applies DROP FOREIGN KEY or DROP CONSTRAINT to the foreign keys. */
  void dropForeignKey(ParserRuleContext clause) {
    foreignKeys.drop(clause);
  }

  /** Adds the keys that were read. It must be called after the draft has all its columns. */
  void finish() {
    List<Column> traced = GeneratedColumns.traced(draft.columns(), expressions, oldColumns);
    Collections.copy(draft.columns(), traced);
    for (NamedKey key : keys) {
      List<Column> columns =
          key.columns().stream()
              .map(name -> draft.column(name).orElseThrow(UnsupportedDdlException::notUnderstood))
              .toList();
      boolean primary = key.name().equals(PRIMARY);
      if (primary || columns.stream().noneMatch(column -> SqlType.of(column).isLargeObject())) {
        String name = key.name().isEmpty() ? columns.get(0).name() : key.name();
        draft
            .uniqueKeys()
            .add(new UniqueKey(name, primary, columns.stream().map(Column::id).toList()));
      }
    }
    draft
        .columns()
        .replaceAll(column -> draft.primaryKey().contains(column.id()) ? notNull(column) : column);
    foreignKeys.finish();
  }

  private static Column notNull(Column column) {
    ColumnTraits traits = ColumnTraits.of(column);
    Optional<Constant> defaultValue =
        traits.defaultValue().filter(constant -> constant.text() != null);
    return new Column(
        column.id(),
        column.name(),
        column.sourceType(),
        column.type(),
        false,
        column.comment(),
        column.fill(),
        traits.withDefaultValue(defaultValue).attributes());
  }
}
