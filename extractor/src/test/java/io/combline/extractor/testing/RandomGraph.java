package io.combline.extractor.testing;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Random tables with foreign keys between them, and the DDL that makes them. */
final class RandomGraph {
  private static final String SET_NULL = "SET NULL";
  private static final String RESTRICT = "RESTRICT";
  private static final int WIDEST_KEY = 3;

  /** A column that is part of a key or of a foreign key. */
  static final class Field {
    String name;
    final KeyDomain domain;

    /** This is empty until the column is defined. */
    String type = "";

    Field(String name, KeyDomain domain) {
      this.name = name;
      this.domain = domain;
    }
  }

  /** A table. Besides its fields it has the columns {@code n} and {@code note}. */
  static final class Node {
    String name;
    final List<Field> fields = new ArrayList<>();
    final List<Field> primaryKey = new ArrayList<>();

    /** The indexes that a foreign key may refer to. */
    final List<List<Field>> keys = new ArrayList<>();

    /** Those that have been dropped stay here, since they may come back. */
    final List<Link> links = new ArrayList<>();

    Node(String name) {
      this.name = name;
    }
  }

  /** A foreign key. */
  static final class Link {
    final String name;
    final List<Field> columns;
    final Node parent;
    final List<Field> referenced;
    String onDelete = RESTRICT;
    String onUpdate = RESTRICT;
    boolean exists;

    Link(String name, List<Field> columns, Node parent, List<Field> referenced) {
      this.name = name;
      this.columns = columns;
      this.parent = parent;
      this.referenced = referenced;
    }

    boolean setsNull() {
      return onDelete.equals(SET_NULL) || onUpdate.equals(SET_NULL);
    }

    String definition() {
      return "CONSTRAINT %s FOREIGN KEY (%s) REFERENCES %s (%s) ON DELETE %s ON UPDATE %s"
          .formatted(name, names(columns), parent.name, names(referenced), onDelete, onUpdate);
    }
  }

  private final Random random;
  private final RandomValues choices;
  private final List<Node> tables = new ArrayList<>();

  /** Most graphs keep clear of the shapes that may cost a copy. */
  private final boolean allowsCopies;

  private boolean mayCostCopies;
  private int names;

  RandomGraph(Random random) {
    this.random = random;
    this.choices = new RandomValues(random);
    this.allowsCopies = random.nextInt(6) == 5;
  }

  static String names(List<Field> fields) {
    return fields.stream().map(field -> field.name).collect(joining(", "));
  }

  List<Node> tables() {
    return tables;
  }

  /**
   * Whether a column that a cascade sets to NULL belongs to another foreign key too, on either
   * side, or a virtual column depends on a column that a cascade sets, or a CHAR refers to a
   * VARCHAR in a NO PAD collation.
   */
  boolean mayCostCopies() {
    return mayCostCopies;
  }

  private void noteReferencedNulls(Link added) {
    for (Node table : tables) {
      for (Link link : table.links) {
        mayCostCopies |= link.setsNull() && !Collections.disjoint(link.columns, added.referenced);
      }
    }
  }

  /**
   * MySQL stops cascading through a key when a referenced column other than its first is renamed,
   * until the child is rebuilt. A graph that allows copies leaves it at that.
   */
  List<Node> childrenToRebuildAfterRenaming(Field field) {
    List<Node> children =
        tables.stream()
            .filter(
                child ->
                    child.links.stream()
                        .anyMatch(link -> link.exists && link.referenced.indexOf(field) > 0))
            .toList();
    mayCostCopies |= allowsCopies && !children.isEmpty();
    return allowsCopies ? List.of() : children;
  }

  /** Whether an update of one of these columns cascades. */
  boolean cascadesFrom(List<Field> fields) {
    return tables.stream()
        .flatMap(child -> child.links.stream())
        .anyMatch(
            link ->
                link.exists
                    && !link.onUpdate.equals(RESTRICT)
                    && !Collections.disjoint(link.referenced, fields));
  }

  String name(String prefix) {
    return prefix + ++names;
  }

  /** Adds a table that refers to some of the others, and gives the statement that creates it. */
  String addTable() {
    Node table = new Node(name("t"));
    for (int left = tables.isEmpty() ? 0 : 1 + random.nextInt(2); left > 0; left--) {
      link(table, choices.pick(tables), true);
    }
    List<String> indexes = addKeys(table);
    if (random.nextInt(4) == 0) {
      link(table, table, false);
    }
    for (Link link : table.links) {
      chooseActions(table, link);
      link.exists = true;
    }
    List<String> parts = new ArrayList<>(List.of("n INT NOT NULL DEFAULT 7", "note TEXT"));
    table.fields.forEach(
        field -> parts.add(random.nextInt(parts.size() + 1), column(table, field)));
    for (Link link : table.links) {
      boolean sets = link.onDelete.equals(SET_NULL) || !link.onUpdate.equals(RESTRICT);
      if (allowsCopies && sets && random.nextInt(4) == 0) {
        parts.add("%s INT AS (%s IS NULL) VIRTUAL".formatted(name("v"), link.columns.get(0).name));
        mayCostCopies = true;
      }
    }
    parts.addAll(indexes);
    table.links.forEach(link -> parts.add(link.definition()));
    tables.add(table);
    return "CREATE TABLE %s (%s)".formatted(table.name, String.join(", ", parts));
  }

  /** Adds a foreign key on new columns, which may close a cycle, and gives the statement. */
  String addLink(Node child, Node parent) {
    Link link = link(child, parent, false);
    chooseActions(child, link);
    link.exists = true;
    return "ALTER TABLE %s %s, ADD %s"
        .formatted(
            child.name,
            link.columns.stream()
                .map(field -> "ADD " + column(child, field))
                .collect(joining(", ")),
            link.definition());
  }

  private String column(Node table, Field field) {
    field.type = choices.pick(field.domain.types());
    if (field.type.matches("CHAR.*_0900_.*") && mayReferToVarchar(table, field)) {
      mayCostCopies |= allowsCopies;
      field.type = allowsCopies ? field.type : field.domain.types().get(0);
    }
    return field.name + " " + field.type;
  }

  private static boolean mayReferToVarchar(Node table, Field field) {
    return table.links.stream()
        .filter(link -> link.columns.contains(field))
        .map(link -> link.referenced.get(link.columns.indexOf(field)))
        .anyMatch(target -> !target.type.startsWith("CHAR"));
  }

  /** Gives the table a primary key or none, and at least one index to refer to. */
  private List<String> addKeys(Node table) {
    List<String> indexes = new ArrayList<>();
    int style = random.nextInt(6);
    if (style < 2 && !table.links.isEmpty()) {
      table.primaryKey.addAll(table.links.get(0).columns);
    }
    if (style < 5) {
      do {
        table.primaryKey.add(field(table, KeyDomain.any(choices)));
      } while (table.primaryKey.size() < 2 && random.nextInt(4) == 0);
      indexes.add("PRIMARY KEY (" + names(table.primaryKey) + ")");
      if (table.primaryKey.size() <= WIDEST_KEY) {
        table.keys.add(table.primaryKey);
      }
    }
    if (!table.links.isEmpty() && random.nextInt(3) == 0) {
      List<Field> columns = choices.pick(table.links).columns;
      table.keys.add(columns);
      indexes.add("KEY (" + names(columns) + ")");
    }
    if (table.keys.isEmpty() || random.nextInt(3) == 0) {
      Field own = field(table, KeyDomain.any(choices));
      table.keys.add(List.of(own));
      indexes.add(choices.oneOf("UNIQUE", "UNIQUE", "KEY") + " (" + own.name + ")");
    }
    return indexes;
  }

  private Field field(Node table, KeyDomain domain) {
    Field field = new Field(name("c"), domain);
    table.fields.add(field);
    return field;
  }

  private Link link(Node child, Node parent, boolean mayShareColumns) {
    List<Field> referenced = choices.pick(parent.keys);
    List<Field> columns = new ArrayList<>();
    for (Field target : referenced) {
      List<Field> fitting =
          child.fields.stream()
              .filter(field -> field.domain.equals(target.domain) && !columns.contains(field))
              .toList();
      columns.add(
          mayShareColumns && !fitting.isEmpty() && random.nextInt(3) == 0
              ? choices.pick(fitting)
              : field(child, target.domain));
    }
    Link link = new Link(name("f"), columns, parent, referenced);
    child.links.add(link);
    return link;
  }

  private void chooseActions(Node child, Link link) {
    boolean shares =
        child.links.stream()
            .anyMatch(other -> other != link && !Collections.disjoint(other.columns, link.columns));
    boolean nullable = Collections.disjoint(child.primaryKey, link.columns);
    String other = nullable && (allowsCopies || !shares) ? SET_NULL : "CASCADE";
    link.onDelete = random.nextInt(12) == 0 ? RESTRICT : choices.oneOf("CASCADE", "CASCADE", other);
    link.onUpdate = random.nextInt(12) == 0 ? RESTRICT : choices.oneOf("CASCADE", "CASCADE", other);
    mayCostCopies |= shares && link.setsNull();
    noteReferencedNulls(link);
  }
}
