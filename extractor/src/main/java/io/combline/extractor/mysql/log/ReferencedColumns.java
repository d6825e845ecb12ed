package io.combline.extractor.mysql.log;

import io.combline.core.cascade.Reference;
import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.CapturingSink;
import io.combline.core.spi.DiscardingRowSink;
import io.combline.core.spi.RowSink;
import io.combline.extractor.mysql.event.FieldType;
import io.combline.extractor.mysql.event.LoggedColumn;
import io.combline.extractor.mysql.follow.Cascades;
import io.combline.extractor.mysql.schema.CharacterSets;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.SqlType;
import io.combline.extractor.mysql.value.Charsets;
import io.combline.extractor.mysql.value.Decoders;
import io.combline.extractor.mysql.value.ValueDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the columns that one foreign key refers to out of the parent's row images. The parent need
 * not be followed, since its columns have the types of the child's.
 */
final class ReferencedColumns {
  private final int[] places;
  private final List<ValueDecoder> decoders = new ArrayList<>();
  private final Reference reference;
  private RowSink sink = DiscardingRowSink.INSTANCE;
  private @Nullable Object[] decoded = new Object[0];

  ReferencedColumns(
      Reference known, List<LoggedColumn> logged, Cascades cascades, Charsets charsets) {
    places = known.key().parentColumns().stream().mapToInt(name -> find(logged, name)).toArray();
    TableSchema child = cascades.childOf(known).orElse(null);
    List<Integer> ids = known.key().columns();
    if (child == null || ids.size() != places.length) {
      reference = known;
      return;
    }
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < places.length && places[i] >= 0; i++) {
      Column column = parentColumn(child.column(ids.get(i)), logged.get(places[i]), charsets);
      columns.add(column);
      Decoders.choose(column, logged.get(places[i]), charsets).ifPresent(decoders::add);
    }
    if (decoders.size() < places.length) {
      String obstacle =
          columns.size() < places.length
              ? "the log shows other columns than its foreign key %s refers to"
              : "its foreign key %s joins columns of different types";
      reference =
          Reference.blocked(
              known.child(), known.key(), List.of(), obstacle.formatted(known.key().name()));
      return;
    }
    reference = cascades.withParentColumns(known, columns);
    sink =
        new CapturingSink(
            child.reshaped(columns, List.of()),
            ids,
            DiscardingRowSink.INSTANCE,
            line -> decoded = line.values().clone());
  }

  /** Returns a column's index in a row, or -1 if the log lacks it. */
  static int find(List<LoggedColumn> logged, String name) {
    return IntStream.range(0, logged.size())
        .filter(i -> logged.get(i).name().equalsIgnoreCase(name))
        .findFirst()
        .orElse(-1);
  }

  /** Only the length of a string and the labels of an ENUM may differ from the child's. */
  private static Column parentColumn(Column own, LoggedColumn logged, Charsets charsets) {
    ColumnTraits traits = ColumnTraits.of(own);
    SqlType.Family family = SqlType.of(own).family();
    String type = own.sourceType();
    String charset = charsets.name(logged.collation()).orElse("");
    if (family == SqlType.Family.TEXT || family == SqlType.Family.BYTES) {
      traits = traits.withCharset(charset, traits.collation());
      type =
          "%s%s(%d)"
              .formatted(
                  logged.type() == FieldType.CHAR ? "" : "var",
                  family == SqlType.Family.TEXT ? "char" : "binary",
                  logged.length() / CharacterSets.width(charset));
    } else if (family == SqlType.Family.ENUM && logged.type() == FieldType.ENUM) {
      traits = traits.withCharset(charset, "");
      List<String> labels =
          logged.labels().stream().map(label -> charsets.decode(charset, label)).toList();
      type = new SqlType("enum", SqlType.NONE, SqlType.NONE, false, false, labels).toString();
    }
    return new Column(
        own.id(),
        logged.name(),
        type,
        own.type(),
        logged.nullable(),
        "",
        null,
        traits.attributes());
  }

  Reference reference() {
    return reference;
  }

  /** Whether an update may have changed one of the columns. */
  boolean mayHaveChanged(RowImage before, RowImage after) {
    for (int place : places) {
      if (place < 0 || after.changes(place, before)) {
        return true;
      }
    }
    return false;
  }

  /** Whether an image leaves out one of the columns, as a minimal one does. */
  boolean areAbsentFrom(RowImage image) {
    for (int place : places) {
      if (place >= 0 && !image.has(place)) {
        return true;
      }
    }
    return false;
  }

  /**
   * @param fallback gives the columns that the image lacks
   */
  @Nullable Object[] decode(RowImage image, RowImage fallback) {
    sink.beginInsert();
    for (int i = 0; i < places.length; i++) {
      (image.has(places[i]) ? image : fallback).push(places[i], decoders.get(i), sink);
    }
    sink.endRow();
    return decoded;
  }
}
