package io.combline.extractor.postgres.ddl;

import io.combline.core.model.TableName;
import io.combline.extractor.postgres.schema.EnumLabels;
import io.combline.extractor.postgres.schema.PgPublication;
import io.combline.extractor.postgres.schema.PgTable;
import io.combline.extractor.postgres.schema.PgType;
import io.combline.extractor.postgres.schema.Relation;
import io.combline.extractor.postgres.schema.RelationTraces;
import io.combline.extractor.postgres.schema.TableDescription;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The catalog rows of one table, t (id int PRIMARY KEY, a int, v varchar), which change as
 * PostgreSQL's do. Each step is a transaction, whose id stamps the rows that it writes.
 */
final class FakeCatalog {
  private static final Map<String, Long> TYPES =
      Map.of("int", 23L, "bigint", 20L, "text", 25L, "varchar", 1043L, "date", 1082L);

  private final Map<Integer, PgTable.Attribute> columns = new TreeMap<>();
  private final List<Relation> partitions = new ArrayList<>();
  private long xid = 100;
  private long oid = xid;
  private long file = xid;
  private long publicationEntry = xid;
  private Optional<Long> keyConstraint = Optional.of(xid);
  private int lastColumn;

  FakeCatalog() {
    put(++lastColumn, "id", TYPES.get("int"), Optional.empty());
    put(++lastColumn, "a", TYPES.get("int"), Optional.empty());
    put(++lastColumn, "v", TYPES.get("varchar"), Optional.empty());
  }

  /** Takes steps that have commas between them, and describes the table afterwards. */
  TableDescription after(String steps) {
    for (String step : steps.isEmpty() ? new String[0] : steps.split(", ", -1)) {
      xid++;
      take(step.split(" ", -1));
    }
    PgTable table =
        new PgTable(
            relation(oid, "t", partitions.isEmpty() ? "r" : "p", 0),
            List.copyOf(partitions),
            List.copyOf(columns.values()),
            keyConstraint
                .map(
                    id ->
                        new PgTable.Index(
                            id.toString(), id.toString(), "t_pkey", true, false, true, List.of(1)))
                .stream()
                .toList(),
            Optional.empty());
    Map<Long, String> members = Map.of(oid, Long.toString(publicationEntry));
    return new TableDescription(
        table,
        new PgPublication(
            "p",
            "1:1",
            true,
            false,
            PgPublication.ALL_CHANGES,
            false,
            true,
            members,
            Map.of(),
            Set.of(),
            Set.of()),
        18,
        partitions.stream()
            .collect(
                Collectors.toMap(
                    Relation::oid,
                    part -> new RelationTraces("1", "1", "0", false),
                    (one, same) -> one)),
        Optional.empty());
  }

  private void take(String[] words) {
    switch (words[0]) {
      case "add" -> {
        Optional<String> value = words.length > 2 ? Optional.of(words[2]) : Optional.empty();
        put(
            ++lastColumn,
            words[1],
            TYPES.get(value.equals(Optional.of("infinity")) ? "date" : "int"),
            value);
      }
      case "drop" -> columns.remove(column(words[1]).number());
      case "rename" ->
          put(column(words[1]).number(), words[2], column(words[1]).typeOid(), Optional.empty());
      case "relabel" -> retype(words[1], words[2]);
      case "rewrite" -> {
        retype(words[1], words[2]);
        file = xid;
      }
      case "vacuum" -> vacuumFull();
      case "unkey" -> keyConstraint = Optional.empty();
      case "key" -> keyConstraint = Optional.of(xid);
      case "republish" -> publicationEntry = xid;
      case "recreate" -> oid = xid;
      case "attach" -> partitions.add(relation(1000 + partitions.size(), words[1], "r", oid));
      case "detach" -> partitions.remove(0);
      default -> throw new IllegalArgumentException(words[0]);
    }
  }

  /** The new file has the values of added columns, so the catalog forgets them. */
  private void vacuumFull() {
    file = xid;
    for (PgTable.Attribute column : List.copyOf(columns.values())) {
      if (column.missing().isPresent()) {
        put(column.number(), column.name(), column.typeOid(), Optional.empty());
      }
    }
  }

  private void retype(String name, String type) {
    put(column(name).number(), name, TYPES.get(type), Optional.empty());
  }

  private PgTable.Attribute column(String name) {
    return columns.values().stream()
        .filter(one -> one.name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  private void put(int number, String name, long type, Optional<String> missing) {
    columns.put(
        number,
        new PgTable.Attribute(
            number,
            name,
            Long.toString(xid),
            type,
            "",
            new PgType(type, -1, "", "", EnumLabels.NONE),
            true,
            "",
            "",
            false,
            missing,
            true));
  }

  private Relation relation(long id, String name, String kind, long parent) {
    String stamp = Long.toString(xid);
    String identity = keyConstraint.isPresent() ? "d" : "f";
    return new Relation(
        id,
        new TableName("public", name),
        2200,
        stamp,
        kind,
        identity,
        true,
        "heap",
        Long.toString(file),
        lastColumn,
        parent,
        stamp,
        parent == 0 ? "" : "FOR VALUES IN (" + id + ")",
        10,
        true,
        true,
        "",
        0,
        0);
  }
}
