package io.combline.hive.views;


import io.combline.core.model.NameRule;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.ViewName;
import io.combline.hive.sql.MergeOnReadQuery;
import io.combline.hive.sql.TableDeclaration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A view beside the live ones, which needs no bridge.
 *
 * @param tableId of the table or history that it shows
 * @param variables for its template, but for the marks and the guard
 */
public record SideView(
    ViewName name,
    long tableId,
    Kind kind,
    String fingerprint,
    Supplier<Map<String, ?>> variables) {
  /** In the order in which they are installed. */
  public enum Kind {
    FAILING("failing-view"),
    HORIZON("history-horizon"),
    LINES("history-lines"),
    HISTORY("history-view"),
    MERGED("merged-view"),
    DROPPED("live-view");

    private final String template;

    Kind(String template) {
      this.template = template;
    }

    public String template() {
      return template;
    }
  }

  /**
   * @param inputs all that its statement is made from, with the same text in every process
   */
  public static SideView of(
      ViewName name, long tableId, Kind kind, List<?> inputs, Supplier<Map<String, ?>> variables) {
    return new SideView(
        name, tableId, kind, ViewFingerprint.of(kind.template, name, inputs), variables);
  }

  /** Stands in for a view whose files are damaged. */
  public static SideView failing(
      ViewName name, long tableId, TableDeclaration declaration, String cause) {
    return of(
        name,
        tableId,
        Kind.FAILING,
        List.of(declaration, cause),
        () -> Map.of("declaration", declaration, "cause", cause));
  }

  /** The last state of a dropped table. */
  public static SideView dropped(LiveView last) {
    String damage = last.fileSet().damage();
    return damage != null
        ? failing(last.name(), last.tableId(), last.declaration(), damage)
        : of(
            last.name(),
            last.tableId(),
            Kind.DROPPED,
            List.of(last.fingerprint()),
            last::variables);
  }

  /** The table as of its last merge. */
  public static SideView merged(Namespace namespace, String identity, LiveView live) {
    ViewName name =
        new ViewName(live.name().database() + NameRule.MERGED_SUFFIX, live.name().table());
    TableDeclaration declaration =
        new TableDeclaration(
            name.toString(), live.declaration().comment(), live.declaration().columns());
    String damage = live.fileSet().damage();
    if (damage != null) {
      return failing(name, live.tableId(), declaration, damage);
    }
    MergeOnReadQuery query = MergeOnReadQueries.merged(namespace, live.tableId(), live.fileSet());
    return of(
        name,
        live.tableId(),
        Kind.MERGED,
        List.of(identity, declaration, query),
        () -> Map.of("declaration", declaration, "query", query));
  }
}
