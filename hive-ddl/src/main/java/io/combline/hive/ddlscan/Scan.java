package io.combline.hive.ddlscan;

import io.combline.core.ComblineException;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.util.Secrets;
import io.combline.hive.sql.HiveQl;
import io.combline.hive.sql.Templates;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.velocity.Template;
import org.apache.velocity.VelocityContext;
import org.apache.velocity.app.VelocityEngine;
import org.apache.velocity.exception.ResourceNotFoundException;
import org.apache.velocity.exception.VelocityException;
import org.jspecify.annotations.Nullable;

/** One run of ddlscan: a template, rendered once for each table with one context. */
public final class Scan {
  public static final List<String> BUNDLED =
      List.of(
          "ddl-check-pkeys.vm",
          "ddl-mysql-hive-0.10.vm",
          "ddl-mysql-hive-0.10-staging.vm",
          "ddl-mysql-hive-view.vm",
          "ddl-mysql-hive-merge.vm",
          "ddl-mysql-hive-metadata.vm",
          "ddl-mysql-greenplum.vm",
          "ddl-mysql-impala-kudu.vm",
          "ddl-mysql-postgresql.vm",
          "ddl-mysql-redshift.vm",
          "ddl-mysql-redshift-staging.vm",
          "ddl-mysql-singlestore.vm",
          "ddl-mysql-vertica.vm",
          "ddl-mysql-vertica-staging.vm");

  /**
   * What was scanned.
   *
   * @param tables the tables to render
   * @param allNames the names of all tables in the database
   */
  public record Subject(
      String url,
      String user,
      String database,
      List<TableSchema> tables,
      Collection<TableName> allNames) {}

  private final String name;
  private final VelocityContext context = new UserTemplates.LoopContext();
  private final Map<String, String> options;
  private final @Nullable RenameRules renames;
  private final Template template;

  /**
   * Parses the template, so that a fault in it shows before any connection is made.
   *
   * @param name looked for in the current folder, then among the bundled ones, then in the path
   */
  public Scan(
      String name, List<Path> path, Map<String, String> options, @Nullable RenameRules renames) {
    this.name = name;
    this.options = options;
    this.renames = renames;
    options.forEach(context::put);
    try {
      if (BUNDLED.contains(name) && !Files.exists(Path.of(name))) {
        template = Templates.bundled(name);
      } else {
        VelocityEngine engine =
            new UserTemplates(Stream.concat(Stream.of(Path.of("")), path.stream()).toList())
                .engine();
        context.put("velocity", engine);
        template = engine.getTemplate(name);
      }
    } catch (ResourceNotFoundException e) {
      throw ComblineException.user(
          "Cannot find the template %s.\nGive its folder with -path, or name one of these:\n  %s"
              .formatted(name, String.join("\n  ", BUNDLED)));
    } catch (VelocityException e) {
      throw failure(e);
    }
  }

  /**
   * Renders the template for each table. If there are none, it renders it once with a null table.
   */
  public String render(Subject subject) {
    List<ScanTable> tables = subject.tables().stream().map(this::renamed).toList();
    fillContext(subject, tables);
    StringWriter text = new StringWriter();
    try {
      for (int index = 0; index < tables.size(); index++) {
        context.put("table", tables.get(index));
        context.put("first", index == 0);
        context.put("last", index == tables.size() - 1);
        template.merge(context, text);
      }
      if (tables.isEmpty()) {
        template.merge(context, text);
      }
    } catch (ResourceNotFoundException e) {
      throw ComblineException.user(
          "Cannot render %s: it includes %s, which is not found.\nGive that file's folder with -path."
              .formatted(name, e.getMessage()));
    } catch (VelocityException e) {
      throw failure(e);
    }
    return text.toString();
  }

  private void fillContext(Subject subject, List<ScanTable> tables) {
    List<TableName> names =
        Stream.concat(subject.allNames().stream(), subject.tables().stream().map(TableSchema::name))
            .distinct()
            .map(this::renamed)
            .toList();
    requireDistinct(names);
    context.put("dbName", subject.database());
    context.put("user", subject.user());
    context.put("url", Secrets.hideInUrl(subject.url(), '&'));
    context.put("db", new ScanDatabase(tables));
    context.put("date", Date.from(Instant.now()));
    context.put("enum", SourceTypeText.class);
    context.put("renameDefinitions", renames);
    context.put("reservedWordsMySQL", reservedWords("mysql"));
    context.put("reservedWordsOracle", reservedWords("oracle"));
    context.put("hiveql", HiveQl.class);
    // Only the bundled templates get these, since a user's template may have options of these
    // names.
    if (!context.containsKey("velocity")) {
      ScanTools tools = new ScanTools(options);
      context.put("scan", tools);
      context.put(
          "hive",
          new HiveObjects(names, tools.option("schemaPrefix", ""), tools.flag("rawColumns")));
    }
  }

  private TableName renamed(TableName table) {
    return renames == null ? table : renames.table(table);
  }

  private ScanTable renamed(TableSchema schema) {
    ScanTable table =
        new ScanTable(
            schema,
            renamed(schema.name()),
            column -> renames == null ? column : renames.column(schema.name(), column));
    requireDistinct(
        table.getAllColumns().stream().map(column -> table + "." + column.getName()).toList());
    return table;
  }

  private static void requireDistinct(List<?> names) {
    Set<Object> seen = new HashSet<>();
    for (Object name : names) {
      if (!seen.add(name)) {
        throw ComblineException.user(
            "Cannot rename: two would be named %s.\nChange the rule that gives that name."
                .formatted(name));
      }
    }
  }

  private ComblineException failure(VelocityException e) {
    for (Throwable cause = e; cause != null; cause = cause.getCause()) {
      if (cause instanceof ComblineException known) {
        return known;
      }
    }
    String reason = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
    return ComblineException.user("Invalid template " + name + ": " + reason);
  }

  static List<String> reservedWords(String database) {
    return List.of(Templates.read("reserved-words/" + database + ".txt").strip().split("\\s+"));
  }
}
