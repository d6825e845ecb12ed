package io.combline.hive;

import static java.util.stream.Collectors.joining;

import io.combline.core.Digests;
import io.combline.hive.sql.Heading;
import io.combline.hive.sql.Templates;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A view beside the live ones. It is right at any cut, so it changes after them.
 *
 * @param ownerId of the table or history that it shows
 * @param variables for its template, but for the marks
 */
record SideView(
    ViewName name,
    long ownerId,
    Kind kind,
    String fingerprint,
    Supplier<Map<String, ?>> variables) {
  /** In the order in which they are installed. */
  enum Kind {
    HORIZON("history-horizon"),
    LINES("history-lines"),
    HISTORY("history-view"),
    MERGED("merged-view");

    final String template;

    Kind(String template) {
      this.template = template;
    }
  }

  private static final String TEMPLATE_DIGEST =
      Digests.of(
          Stream.of(Kind.values()).map(kind -> Templates.source(kind.template)).collect(joining()));

  /**
   * @param inputs all that its statement is made from, with the same text in every process
   */
  static SideView of(
      ViewName name, long ownerId, Kind kind, List<?> inputs, Supplier<Map<String, ?>> variables) {
    return new SideView(
        name, ownerId, kind, Digests.of(TEMPLATE_DIGEST + name + inputs), variables);
  }

  /** The table as of its last merge. */
  static SideView merged(LiveView live) {
    ViewName name =
        new ViewName(live.name().database() + HiveNames.MERGED_SUFFIX, live.name().table());
    Heading heading =
        new Heading(name.toString(), live.heading().comment(), live.heading().columns());
    return of(
        name,
        live.tableId(),
        Kind.MERGED,
        List.of(live.fingerprint()),
        () -> Map.of("heading", heading, "query", live.query()));
  }
}
