package io.combline.extractor.mysql.follow;

import io.combline.core.cascade.Reference;
import io.combline.core.model.Column;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.schema.SqlType;
import io.combline.extractor.mysql.schema.TableDraft;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * The order in which InnoDB follows the foreign keys that refer to one row. It goes through the
 * parent's indexes, the primary key first, and through each index's foreign keys by their names.
 *
 * <p>The order of the other indexes is that in which InnoDB happened to create or load them. The
 * catalog does not show it, and a rebuild changes it.
 *
 * @param parents the schemas of the parents that are followed
 * @param namesDecide is false for a server whose order the names do not give
 */
record CascadeOrder(Map<TableName, TableSchema> parents, BooleanSupplier namesDecide) {
  /** The parent's index that a foreign key uses. */
  private enum Index {
    PRIMARY,
    UNKNOWN,
    SECONDARY
  }

  /** Returns an order that agrees with all that is known. */
  Comparator<Reference> comparator() {
    return Comparator.comparing(this::index)
        .thenComparing(CascadeOrder::id)
        .thenComparing(Reference::child);
  }

  /** Whether InnoDB surely follows one key before another with the same parent. */
  boolean precedes(Reference one, Reference other) {
    boolean primary = index(one) == Index.PRIMARY;
    if (primary && index(other) == Index.SECONDARY) {
      return true;
    }
    boolean sameIndex =
        (primary && index(other) == Index.PRIMARY) || columns(one).equals(columns(other));
    // InnoDB encodes other characters, in a schema's name and in the names that it generates.
    boolean sameSchema = one.child().schema().equals(other.child().schema());
    return sameIndex
        && Stream.of(one, other)
            .allMatch(each -> id(each).matches((sameSchema ? ".*" : "\\w+") + "/\\w+"))
        && id(one).compareTo(id(other)) < 0
        && namesDecide.getAsBoolean();
  }

  private static String id(Reference reference) {
    return reference.child().schema() + "/" + reference.key().name();
  }

  private static List<String> columns(Reference reference) {
    return reference.key().parentColumns().stream()
        .map(name -> name.toLowerCase(Locale.ROOT))
        .toList();
  }

  private Index index(Reference reference) {
    TableSchema parent = parents.get(reference.key().parent());
    if (parent == null) {
      return Index.UNKNOWN;
    }
    List<String> referenced = columns(reference);
    List<Column> key =
        new TableDraft(parent)
            .primaryKey().stream().limit(referenced.size()).map(parent::column).toList();
    if (!key.stream().map(one -> one.name().toLowerCase(Locale.ROOT)).toList().equals(referenced)) {
      return key.isEmpty() ? Index.UNKNOWN : Index.SECONDARY;
    }
    return key.stream().anyMatch(CascadeOrder::mayBePrefix) ? Index.UNKNOWN : Index.PRIMARY;
  }

  /** A primary key may have only the start of a string, and then serves no foreign key. */
  private static boolean mayBePrefix(Column column) {
    SqlType.Family family = SqlType.of(column).family();
    return family == SqlType.Family.TEXT || family == SqlType.Family.BYTES;
  }
}
