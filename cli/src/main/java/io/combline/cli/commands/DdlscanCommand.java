package io.combline.cli.commands;

import static java.util.stream.Collectors.joining;

import io.combline.cli.config.Config;
import io.combline.cli.output.ResultFormat;
import io.combline.core.ComblineException;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import io.combline.core.model.TableName;
import io.combline.core.model.TablePattern;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Source;
import io.combline.extractor.Sources;
import io.combline.hive.ddlscan.RenameRules;
import io.combline.hive.ddlscan.Scan;
import io.combline.hive.ddlscan.TextFiles;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Renders a database's table definitions through a template, with Tungsten's flags. */
@Command(
    name = "ddlscan",
    description = "Writes DDL for a database's tables from a Velocity template.",
    sortOptions = false,
    sortSynopsis = false,
    footer = {
      "%nExample:",
      "  ddlscan -user etl -pass secret -url jdbc:mysql://db1:3306/ -db shop \\",
      "    -template ddl-mysql-hive-0.10.vm"
    })
public final class DdlscanCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;

  @Option(names = "-template", paramLabel = "FILE", description = "A bundled template, or yours.")
  @Nullable String template;

  @Option(
      names = "-db",
      paramLabel = "NAME",
      description = "The database to scan; on PostgreSQL, the schema.")
  @Nullable String database;

  @Option(names = "-url", paramLabel = "URL", description = "Like jdbc:mysql://db1:3306/")
  @Nullable String url;

  @Option(names = "-user", paramLabel = "NAME", description = "It needs only SELECT.")
  @Nullable String user;

  @Option(names = "-pass", paramLabel = "PASSWORD", description = "The user's password.")
  @Nullable String password;

  @Option(
      names = {"-conf", "-c"},
      paramLabel = "FILE",
      description = "A config, in place of -url, -user and -pass. Default: combline.yaml")
  @Nullable Path config;

  @Option(
      names = "-service",
      paramLabel = "NAME",
      description = "A source in the config. Default: the only one.")
  @Nullable String service;

  @Option(names = "-tables", paramLabel = "A,B", description = "Only these tables.")
  @Nullable String tables;

  @Option(
      names = "-tableFile",
      paramLabel = "FILE",
      description = "Only the tables listed there, one a line. Overrides -tables.")
  @Nullable Path tableFile;

  @Option(names = "-rename", paramLabel = "FILE", description = "Rules that give new names.")
  @Nullable Path renameFile;

  @Option(
      names = "-path",
      paramLabel = "DIR",
      split = ",",
      description = "More folders to look in for templates.")
  List<Path> path = new ArrayList<>();

  @Option(
      names = "-opt",
      arity = "2",
      paramLabel = "NAME VALUE",
      hideParamSyntax = true,
      description = "An option of the template. `-opt help me` lists them.")
  List<String> optionPairs = new ArrayList<>();

  @Option(names = "-out", paramLabel = "FILE", description = "Write there, not to stdout.")
  @Nullable Path out;

  @Option(
      names = {"-help", "--help", "-h"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Override
  public Integer call() {
    if (template == null) {
      throw ComblineException.user(
          "ddlscan needs -template. Name a file of yours, or one of these:\n  "
              + String.join("\n  ", Scan.BUNDLED));
    }
    Map<String, String> options = new HashMap<>();
    for (int index = 0; index < optionPairs.size(); index += 2) {
      options.put(optionPairs.get(index), optionPairs.get(index + 1));
    }
    RenameRules renames = renameFile == null ? null : RenameRules.read(renameFile);
    Scan scan = new Scan(template, path, options, renames);
    if (options.containsKey("help")) {
      print(scan.render(new Scan.Subject("", "", "", List.of(), List.of())));
      return 0;
    }
    Scan.Subject subject = read();
    if (renames != null) {
      renames.nearMisses(subject.tables()).forEach(commandLine().getErr()::println);
    }
    String text = scan.render(subject);
    print(out == null ? text : save(text, out, subject.tables().size()));
    return 0;
  }

  private Scan.Subject read() {
    String schema = database;
    if (schema == null) {
      throw ComblineException.user("ddlscan needs -db, the name of the database to scan.");
    }
    Optional<List<String>> chosen = chosenTables();
    SourceSettings settings = connection(schema);
    try (Source source = Sources.open(settings)) {
      List<TableName> all = source.tables().stream().map(Source.Estimate::table).toList();
      if (all.isEmpty()) {
        throw ComblineException.user(
            "Cannot scan %s: there is no such database, or it has no table that %s may read.\nCheck -db, and the user's SELECT privilege."
                .formatted(schema, settings.user()));
      }
      // A server that ignores letter case may spell the database's name in another way.
      String spelled = all.get(0).schema();
      List<TableName> wanted =
          chosen
              .map(
                  names ->
                      names.stream().distinct().map(name -> new TableName(spelled, name)).toList())
              .orElse(all);
      List<Optional<TableSchema>> described = source.describeAll(wanted);
      List<TableSchema> found =
          IntStream.range(0, wanted.size())
              .mapToObj(i -> described.get(i).orElseThrow(() -> unknown(wanted.get(i), all)))
              .toList();
      return new Scan.Subject(settings.url(), settings.user(), schema, found, all);
    }
  }

  private Optional<List<String>> chosenTables() {
    List<String> names;
    if (tableFile != null) {
      names = TextFiles.tableNames(tableFile);
    } else if (tables != null) {
      names = Stream.of(tables.split(",")).map(String::strip).filter(n -> !n.isEmpty()).toList();
    } else {
      return Optional.empty();
    }
    if (names.isEmpty()) {
      throw ComblineException.user(
          "%s names no table.\nName some, or leave the flag out to scan all."
              .formatted(Objects.toString(tableFile, "-tables")));
    }
    return Optional.of(names);
  }

  private static ComblineException unknown(TableName name, List<TableName> all) {
    String fix =
        all.stream()
            .filter(known -> known.table().equalsIgnoreCase(name.table()))
            .map(known -> "Its letter case matters: write " + known.table())
            .findFirst()
            .orElse("Name base tables, without their database and without wildcards.");
    return ComblineException.user(
        "Cannot scan '%s': %s has no such table.\n%s".formatted(name.table(), name.schema(), fix));
  }

  private SourceSettings connection(String schema) {
    TableFilter filter = new TableFilter(List.of(TablePattern.allOf(schema)), List.of());
    if (url == null && user == null && password == null) {
      SourceSettings source = configured(schema);
      return new SourceSettings(
          source.name(), source.url(), source.user(), source.password().value(), filter);
    }
    if (url == null || user == null || password == null || config != null || service != null) {
      throw ComblineException.user(
          "ddlscan needs either all of -url, -user and -pass, or a config (-conf, -service).");
    }
    return new SourceSettings("ddlscan", url, user, password, filter);
  }

  private SourceSettings configured(String schema) {
    Map<String, String> variables = new HashMap<>(System.getenv());
    variables.put("DBNAME", schema);
    Path file = Objects.requireNonNullElse(config, Path.of("combline.yaml"));
    List<SourceSettings> sources = Config.load(file, variables).sources();
    List<SourceSettings> matching =
        sources.stream()
            .filter(source -> service == null || source.name().equals(service))
            .toList();
    if (matching.size() != 1) {
      throw ComblineException.user(
          "Cannot tell which source of %s to scan.\nGive -service one of: %s"
              .formatted(file, sources.stream().map(SourceSettings::name).collect(joining(", "))));
    }
    return matching.get(0);
  }

  /** Writes the file, and returns a line that says so. */
  private static String save(String text, Path file, int tableCount) {
    try {
      Files.writeString(file, text);
    } catch (IOException e) {
      throw ComblineException.user(
          "Cannot write %s: %s\nGive -out a file in a folder that you can write to."
              .formatted(file, e));
    }
    return "Rendered %d %s to %s%n"
        .formatted(tableCount, tableCount == 1 ? "table" : "tables", file);
  }

  private void print(String text) {
    PrintWriter writer = commandLine().getOut();
    writer.print(text);
    ResultFormat.flush(writer);
  }

  private CommandLine commandLine() {
    return Objects.requireNonNull(spec).commandLine();
  }
}
