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
 * A view other than a live one: a merged view, a dropped table's, or one of a history's. It need
 * not change at the same instant as the cut, so it never has a transition view.
 *
 * @param tableId the id of the table or history that it shows
 * @param variables those for its template, other than the marks and the guard
 */
public record SideView(
    ViewName name,
    long tableId,
    Kind kind,
    String fingerprint,
    Supplier<Map<String, ?>> variables) {
  /** The kinds are in the order in which views are installed, since some read earlier ones. */
  public enum Kind {
    FAILING("failing-view"),
    HORIZON("history-horizon"),
    LINES("history-lines"),
    HISTORY("history-view"),
    CHANGES("changes-view"),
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
   * Makes a view whose statement is rendered only if it has to be installed.
   *
   * @param inputs all that its statement is made from, for its {@link ViewFingerprint}
   */
  public static SideView of(
      ViewName name, long tableId, Kind kind, List<?> inputs, Supplier<Map<String, ?>> variables) {
    return new SideView(
        name, tableId, kind, ViewFingerprint.of(kind.template, name, inputs), variables);
  }

  /** Returns the view that stands in for one whose files are damaged. */
  public static SideView failing(
      ViewName name, long tableId, TableDeclaration declaration, String cause) {
    return of(
        name,
        tableId,
        Kind.FAILING,
        List.of(declaration, cause),
        () -> Map.of("declaration", declaration, "cause", cause));
  }

  /** Returns the view of a dropped table's last state. */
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

  /** Returns the view of a table as of its last merge. */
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
