package io.combline.extractor.mysql.ddl;

import io.combline.core.model.TableName;
import io.combline.extractor.mysql.event.QueryEvent;
import io.combline.extractor.mysql.follow.Cascades;
import io.combline.extractor.mysql.follow.FollowedTables;
import io.combline.extractor.mysql.follow.Lookups;
import io.combline.extractor.mysql.value.Charsets;
import java.util.List;

/** Tells statements apart by their verbs, and hands each to the class that knows its effect. */
public final class StatementDispatcher {
  private static final String[] OBJECTS = {
    "TABLE", "TABLES", "INDEX", "DATABASE", "SCHEMA", "VIEW", "TRIGGER", "SEQUENCE", "PROCEDURE",
    "FUNCTION", "PACKAGE", "EVENT", "USER", "ROLE", "SERVER", "TABLESPACE", "GROUP", "SYSTEM",
    "INSTANCE", "LIBRARY"
  };

  private final FollowedTables tables;
  private final Charsets charsets;
  private final DmlStatements dml;
  private final TableRenames renames;
  private final TableDdl ddl;
  private final PartitionAdoption adoption;

  public StatementDispatcher(
      FollowedTables tables,
      Cascades cascades,
      Charsets charsets,
      Lookups lookups,
      PartitionAdoption adoption) {
    this.tables = tables;
    this.adoption = adoption;
    this.charsets = charsets;
    this.dml = new DmlStatements(tables, cascades, lookups);
    this.renames = new TableRenames(tables, cascades, dml, lookups.misplacedRows());
    this.ddl = new TableDdl(tables, cascades, renames, lookups);
  }

  public void apply(QueryEvent query, String serverVersion) {
    ParserSettings settings = ParserSettings.of(query, serverVersion, charsets);
    List<Token> tokens =
        Tokenizer.split(charsets.decode(settings.charset(), query.text()), settings);
    LoggedStatement statement = new LoggedStatement(tokens, settings, tables.selection());
    if (statement.hasMore()) {
      tables.applyStatement(() -> dispatch(statement));
    }
  }

  private void dispatch(LoggedStatement statement) {
    String verb = statement.next().keyword();
    adoption.changedBy(statement);
    switch (verb) {
      case "GRANT", "REVOKE", "SET", "FLUSH", "OPTIMIZE", "INSTALL", "UNINSTALL", "RELEASE" -> {}
      case "CREATE", "ALTER", "DROP" -> define(verb, statement);
      case "RENAME" -> {
        if (statement.take("TABLE", "TABLES")) {
          renames.apply(statement);
        }
      }
      case "ANALYZE" -> {
        // MariaDB also runs an UPDATE or DELETE that it analyzes.
        if (!statement.take("TABLE", "TABLES")) {
          tables.lostAll(DmlStatements.REASON);
        }
      }
      case "TRUNCATE" -> ddl.truncate(statement);
      case "REPAIR" -> {
        statement.seek("TABLE", "TABLES", "VIEW");
        statement.tables().forEach(table -> tables.lost(table, "it was repaired"));
      }
      case "INSERT", "REPLACE", "LOAD", "UPDATE", "DELETE", "WITH" -> dml.apply(verb, statement);
      default -> tables.lostAll(DmlStatements.REASON);
    }
  }

  private void define(String verb, LoggedStatement statement) {
    boolean replaces = statement.take("OR") && statement.take("REPLACE");
    if (statement.take("TEMPORARY")) {
      dml.checkCallsIfSelecting(statement);
      return;
    }
    switch (verb + " " + statement.seek(OBJECTS).keyword()) {
      case "CREATE TABLE" -> {
        ddl.create(statement);
        dml.checkCallsIfSelecting(statement);
      }
      case "ALTER TABLE" -> ddl.alter(statement);
      case "DROP TABLE", "DROP TABLES" -> {
        statement.takeIfExists();
        for (TableName table : statement.tables()) {
          dml.gone(table::equals);
          ddl.drop(table);
        }
      }
      case "CREATE INDEX", "DROP INDEX" -> ddl.index(statement, verb.equals("DROP") || replaces);
      case "DROP DATABASE", "DROP SCHEMA" -> dropDatabase(statement);
      case "CREATE DATABASE", "CREATE SCHEMA" -> {
        if (replaces) {
          dropDatabase(statement);
        }
      }
      case "CREATE SEQUENCE" -> {
        if (replaces) {
          ddl.drop(statement.table());
        }
      }
      case "CREATE VIEW" -> {
        statement.takeIfExists();
        dml.viewCreated(statement.table());
      }
      case "CREATE TRIGGER" -> {
        statement.takeIfExists();
        TableName trigger = statement.table();
        statement.seek("ON");
        dml.triggerCreated(trigger, statement.table());
      }
      case "DROP VIEW" -> {
        statement.takeIfExists();
        statement.tables().forEach(dml::viewDropped);
      }
      case "DROP TRIGGER" -> {
        statement.takeIfExists();
        dml.triggerDropped(statement.table());
      }
      default -> {}
    }
  }

  private void dropDatabase(LoggedStatement statement) {
    statement.takeIfExists();
    String schema = tables.selection().name(statement.next().text(), "").schema();
    dml.gone(table -> table.schema().equals(schema));
    tables.knownIn(schema).forEach(tables::dropped);
  }
}
