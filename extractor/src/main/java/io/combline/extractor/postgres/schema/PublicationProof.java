package io.combline.extractor.postgres.schema;

import io.combline.core.model.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Shows that a table has been in the publication all the time since its schema was stored. The log
 * would simply lack the changes from any time in which it was not.
 *
 * @param traces has those of the table's relations that the publication does not list by name
 */
record PublicationProof(
    PgTable table, PgPublication publication, Map<Long, RelationTraces> traces) {
  /** The attribute that holds {@link #leafFiles}. */
  static final String LEAF_FILES = "leafFiles";

  /** One leaf's file number, its {@link RelationTraces#persistence} and its tablespace. */
  private record LeafFile(String file, String persistence, String tablespace) {
    boolean isWholeInLogSince(LeafFile before, boolean truncated) {
      return file.equals(before.file)
          || (truncated && tablespace.equals(before.tablespace))
          || (!persistence.isEmpty() && persistence.equals(before.persistence));
    }
  }

  /**
   * Returns the catalog rows through which the table is published, or each of its leaves. The
   * result is "" if it is not published whole.
   */
  String entries() {
    if (!publication.covers(table)) {
      return "";
    }
    return publication.entry(table.relation()).isPresent()
        ? entry(table.relation())
        : table.leaves().stream()
            .map(leaf -> leaf.oid() + "=" + entry(leaf))
            .collect(Collectors.joining(" "));
  }

  private String entry(Relation relation) {
    boolean bySchema = !publication.lists(relation) && !publication.allTables();
    return publication.entry(relation).orElseThrow()
        + (bySchema ? "/" + tracesOf(relation).placement() : "");
  }

  private RelationTraces tracesOf(Relation relation) {
    return Objects.requireNonNull(traces.get(relation.oid()));
  }

  /**
   * Returns the files of the leaves that can be SET UNLOGGED. The server refuses that only for a
   * relation that a publication lists by name.
   */
  String leafFiles() {
    return table.leaves().stream()
        .filter(leaf -> publication.covers(table) && !publication.lists(leaf))
        .map(
            leaf ->
                leaf.oid()
                    + ":"
                    + leaf.file()
                    + ":"
                    + tracesOf(leaf).persistence()
                    + ":"
                    + tracesOf(leaf).tablespace())
        .collect(Collectors.joining(" "));
  }

  /** Returns why the log may lack some of the changes since a schema was stored, if it may. */
  Optional<String> doubt(TableSchema stored) {
    CatalogFingerprint was = CatalogFingerprint.of(stored);
    String published = was.published();
    // A leaf that is new has to be empty, so it does not matter when it was published.
    Set<Long> known = Set.copyOf(was.relations());
    List<String> needed =
        CatalogFingerprint.split(entries()).stream()
            .filter(
                word -> !word.contains("=") || known.contains(Long.valueOf(word.split("=", -1)[0])))
            .toList();
    boolean sameEntries =
        publication.covers(table)
            && (CatalogFingerprint.split(published).containsAll(needed)
                || published.equals(entriesOfFormat1()));
    if (!sameEntries) {
      return Optional.of("it may have been out of the publication for a while");
    }
    Map<String, LeafFile> before = parse(stored.attributes().getOrDefault(LEAF_FILES, ""));
    return parse(leafFiles()).entrySet().stream()
            .allMatch(
                now ->
                    now.getValue()
                        .isWholeInLogSince(
                            before.getOrDefault(now.getKey(), now.getValue()),
                            Objects.requireNonNull(traces.get(Long.valueOf(now.getKey())))
                                .truncated()))
        ? Optional.empty()
        : Optional.of(
            "it was rewritten, perhaps by SET UNLOGGED, which keeps changes out of the log");
  }

  /** Returns {@link #entries} as format 1 spelt them, which changed with any edit of pg_class. */
  private String entriesOfFormat1() {
    Function<Relation, Optional<String>> spelt =
        relation ->
            publication
                .entry(relation)
                .map(
                    entry ->
                        publication.lists(relation)
                            ? entry
                            : entry + "/" + relation.xmin() + "/" + table.files());
    return spelt
        .apply(table.relation())
        .orElseGet(() -> SourceCatalog.digest(table.leaves().stream().map(spelt).toList()));
  }

  private static Map<String, LeafFile> parse(String leafFiles) {
    return CatalogFingerprint.split(leafFiles).stream()
        .map(word -> word.split(":", -1))
        .collect(
            Collectors.toMap(
                parts -> parts[0], parts -> new LeafFile(parts[1], parts[2], parts[3])));
  }
}
