package io.combline.hive;

import io.combline.core.model.Column;
import io.combline.core.model.NameRule;
import io.combline.core.model.PublishedName;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.util.Digests;
import io.combline.hive.catalog.CatalogReader;
import io.combline.hive.catalog.CatalogStatements;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.ViewName;
import io.combline.hive.session.HiveErrors;
import io.combline.hive.session.HiveSettings;
import io.combline.hive.session.SessionPool;
import io.combline.hive.sql.HiveQl;
import io.combline.hive.sql.Latin1;
import io.combline.hive.sql.ShardBranch;
import io.combline.hive.sql.Templates;
import io.combline.hive.views.PeriodColumn;
import io.combline.hive.views.ViewFingerprint;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A database whose views each read one table of several shards, with a column for the shard. */
public final class ShardViews {
  public static final String SOURCE_COLUMN = "combline_source";

  private static final String MARK = "combline.shards";

  /** One shard's table. It has no file set while it is still being copied. */
  public record Member(String label, PublishedName publishedName, Optional<TableFileSet> fileSet) {}

  /** What a view is made from. The period's name is empty if it has none. */
  private record Definition(
      String digest, List<ShardBranch> branches, List<String> columns, String period) {}

  private final String database;
  private final Map<String, Definition> wanted = new TreeMap<>();
  private final Set<String> leftAlone = new TreeSet<>();
  private final List<String> problems = new ArrayList<>();

  /** Plans a view for each group of tables that have the same name in Hive. */
  public ShardViews(String database, List<Member> members) {
    this.database = database;
    members.stream()
        .collect(
            Collectors.groupingBy(
                one -> one.publishedName().table(), TreeMap::new, Collectors.toList()))
        .forEach(this::plan);
  }

  /** Returns a digest that differs whenever a view does. */
  public String digest() {
    return Digests.of(List.of(wanted, leftAlone, problems).toString());
  }

  /**
   * Says why the shards' tables cannot be read as one, if they cannot. The order of their columns
   * does not matter.
   */
  public static Optional<String> disagreement(Map<String, TableSchema> byShard) {
    Map.Entry<String, TableSchema> first = byShard.entrySet().iterator().next();
    Map<String, String> expected = types(first.getValue());
    if (expected.containsKey(SOURCE_COLUMN)) {
      return Optional.of(
          first.getValue().name() + " has a column " + SOURCE_COLUMN + " of its own");
    }
    for (Map.Entry<String, TableSchema> other : byShard.entrySet()) {
      Map<String, String> found = types(other.getValue());
      Optional<String> column =
          Stream.concat(expected.keySet().stream(), found.keySet().stream())
              .filter(name -> !String.valueOf(expected.get(name)).equals(found.get(name)))
              .findFirst();
      if (column.isPresent()) {
        return Optional.of(
            "the column %s of %s is %s in %s, but %s in %s"
                .formatted(
                    column.get(),
                    first.getValue().name().table(),
                    expected.getOrDefault(column.get(), "missing"),
                    first.getKey(),
                    found.getOrDefault(column.get(), "missing"),
                    other.getKey()));
      }
    }
    return Optional.empty();
  }

  public static String problem(String database, String cause) {
    return "Cannot read the shards of %s as one: %s.\nGive the table the same columns on each shard."
        .formatted(database, cause);
  }

  private static Map<String, String> types(TableSchema table) {
    Map<String, String> types = new TreeMap<>();
    table.columns().forEach(one -> types.put(one.name().toLowerCase(Locale.ROOT), "" + one.type()));
    return types;
  }

  private void plan(String table, List<Member> members) {
    if (members.stream().anyMatch(member -> member.fileSet().isEmpty())) {
      leftAlone.add(table);
      return;
    }
    Map<String, TableSchema> schemas = new TreeMap<>();
    members.forEach(member -> schemas.put(member.label(), member.fileSet().get().schema()));
    Optional<String> disagreement = disagreement(schemas);
    // The period is shown only if every shard has it, since NULL would say that a row has no time.
    Set<Optional<String>> periods =
        members.stream().map(ShardViews::periodName).collect(Collectors.toSet());
    Optional<String> period = periods.size() == 1 ? periods.iterator().next() : Optional.empty();
    List<ShardBranch> branches = members.stream().map(ShardViews::branch).toList();
    List<String> columns =
        branches.stream().flatMap(branch -> branch.columns().stream()).distinct().toList();
    long plain = columns.stream().filter(name -> !name.endsWith(NameRule.RAW_SUFFIX)).count();
    if (disagreement.isPresent() || plain != schemas.values().iterator().next().columns().size()) {
      leftAlone.add(table);
      problems.add(
          problem(
              database, disagreement.orElse("Hive has other names for the columns of " + table)));
      return;
    }
    // Hive stores a view's column types when it is made, so a change of type needs a new view.
    String digest =
        ViewFingerprint.of(branches, types(schemas.values().iterator().next()) + period.orElse(""));
    wanted.put(table, new Definition(digest, branches, columns, period.orElse("")));
  }

  private String statement(CatalogReader catalog, String table, Definition view) {
    UnaryOperator<String> naming =
        hasLatin1Names(catalog, view) ? Latin1::columnName : UnaryOperator.identity();
    return Templates.render(
        "shard-view",
        Map.of(
            "view",
            HiveQl.qualified(database, table),
            "marks",
            Map.of(MARK, view.digest()),
            "branches",
            view.branches().stream().map(branch -> branch.renamed(naming)).toList(),
            "columns",
            view.columns().stream().map(naming).toList(),
            "sourceColumn",
            SOURCE_COLUMN,
            "period",
            naming.apply(view.period())));
  }

  /** Whether the live views spell some names in another way, since the metastore is latin1. */
  private static boolean hasLatin1Names(CatalogReader catalog, Definition view) {
    ShardBranch first = view.branches().get(0);
    List<String> others =
        first.columns().stream().filter(name -> !Latin1.columnName(name).equals(name)).toList();
    try {
      return !others.isEmpty()
          && catalog.columns(first.view()).contains(Latin1.columnName(others.get(0)));
    } catch (HiveErrors.Refused e) {
      // The view over that one will be refused too, and then the reason is reported.
      return false;
    }
  }

  private static Optional<String> periodName(Member member) {
    return member
        .fileSet()
        .flatMap(PeriodColumn::of)
        .map(period -> period.name(member.publishedName()));
  }

  private static ShardBranch branch(Member member) {
    TableFileSet fileSet = member.fileSet().orElseThrow();
    List<Column> columns = fileSet.schema().columns();
    Map<String, String> names = member.publishedName().columns();
    Stream<String> raw =
        columns.stream()
            .filter(column -> fileSet.rawColumns().contains(column.id()))
            .map(column -> names.get(column.name()) + NameRule.RAW_SUFFIX);
    return new ShardBranch(
        member.label(),
        HiveQl.qualified(member.publishedName()),
        Stream.concat(columns.stream().map(column -> "" + names.get(column.name())), raw).toList());
  }

  /** Makes Hive match, and returns a message for each view that had to be left as it is. */
  public List<String> publish(HiveSettings settings) {
    List<String> messages = new ArrayList<>(problems);
    try (SessionPool sessions = new SessionPool(settings)) {
      CatalogReader catalog = new CatalogReader(sessions, new Namespace(database, URI.create("/")));
      sessions
          .attemptAll(changes(catalog, messages))
          .forEach((name, reason) -> messages.add(refused(database + "." + name, reason)));
    } catch (HiveErrors.Refused e) {
      messages.add(refused(database, e.line()));
    }
    return messages;
  }

  /** Makes the database, and returns the statement for each view that differs. */
  private Map<String, String> changes(CatalogReader catalog, List<String> messages) {
    CatalogStatements statements = new CatalogStatements(catalog.namespace());
    boolean exists = catalog.databases().contains(database);
    if (!exists && !wanted.isEmpty()) {
      catalog.sessions().execute(statements.createDatabase(database));
    }
    List<String> present = exists ? List.copyOf(catalog.tables(database)) : List.of();
    Map<String, String> hidden = new ConcurrentHashMap<>();
    List<Optional<String>> marks =
        catalog.sessions().map(present, name -> mark(catalog, name, hidden));
    Map<String, String> changes = new TreeMap<>();
    Map<String, Definition> differing = new TreeMap<>(wanted);
    for (int i = 0; i < present.size(); i++) {
      String name = present.get(i);
      Definition view = wanted.get(name);
      if (view == null) {
        if (marks.get(i).isPresent() && !leftAlone.contains(name)) {
          changes.put(name, statements.dropView(new ViewName(database, name)));
        }
      } else if (marks.get(i).isEmpty()) {
        differing.remove(name);
        messages.add(
            refused(
                database + "." + name,
                hidden.getOrDefault(
                    name,
                    "Hive has a table or view of that name already.\nDrop it, or give the shards another name.")));
      } else if (view.digest().equals(marks.get(i).get())) {
        differing.remove(name);
      }
    }
    differing.forEach((name, view) -> changes.put(name, statement(catalog, name, view)));
    return changes;
  }

  private Optional<String> mark(CatalogReader catalog, String name, Map<String, String> hidden) {
    try {
      return catalog.properties(HiveQl.qualified(database, name)).map(all -> all.get(MARK));
    } catch (HiveErrors.Refused e) {
      hidden.put(name, e.line());
      return Optional.empty();
    }
  }

  private static String refused(String name, String reason) {
    return "Cannot publish %s: %s".formatted(name, reason);
  }
}
