package io.combline.extractor.mysql.log;

import io.combline.core.cascade.Collation;
import io.combline.core.cascade.MatchColumns;
import io.combline.core.cascade.RowEdit;
import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.spi.CapturingSink;
import io.combline.core.spi.DiscardingRowSink;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.TextValues;
import io.combline.extractor.common.RowChanges;
import io.combline.extractor.mysql.event.LoggedColumn;
import io.combline.extractor.mysql.event.TableMap;
import io.combline.extractor.mysql.schema.CharacterSets;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.Constant;
import io.combline.extractor.mysql.schema.TableTraits;
import io.combline.extractor.mysql.value.Charsets;
import io.combline.extractor.mysql.value.Decoders;
import io.combline.extractor.mysql.value.JsonPatch;
import io.combline.extractor.mysql.value.ValueDecoder;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gives a sink the changes of one followed table, through decoders that are chosen once. */
final class RowWriter {
  /** The columns behind MariaDB's long unique keys and MySQL's functional indexes. */
  private static final Pattern HIDDEN_COLUMN = Pattern.compile("DB_ROW_HASH_\\d+|!hidden!.*");

  /** The before image of the current row. It is reused, so that a row allocates nothing. */
  private final class OldImage implements RowChanges.OldRow {
    private RowImage before = new RowImage(List.of());
    private RowImage after = before;

    @Override
    public boolean has(int column) {
      return before.has(column);
    }

    @Override
    public boolean isChanged(int column) {
      return after.changes(column, before);
    }

    @Override
    public void push(int column, RowSink sink) {
      before.push(column, decoders[column], sink);
    }
  }

  private final OldImage old = new OldImage();
  private final TableSchema table;
  private final List<Column> columns;
  private final ValueDecoder[] decoders;
  private final boolean keyless;

  private final RowChanges changes;

  /** The generated columns, which MariaDB may change in an update without logging them. */
  private final int[] computed;

  private final boolean[] set;
  private final List<Optional<Constant>> defaultValues;

  RowWriter(TableSchema table, TableMap logged, Charsets charsets, boolean mariaDb) {
    TableTraits.of(table)
        .whyNotLogged()
        .ifPresent(
            reason -> {
              throw new UnusableRowsException(reason);
            });
    require(logged.hasNames(), "it was changed while binlog_row_metadata was not FULL");
    this.table = table;
    columns = table.columns();
    List<LoggedColumn> found = logged.columns();
    require(
        found.size() >= columns.size()
            && found.stream()
                .skip(columns.size())
                .allMatch(c -> HIDDEN_COLUMN.matcher(c.name()).matches()),
        "the log shows other columns than it is known to have");
    keyless = table.key().isEmpty();
    require(keyless || !logged.key().isEmpty(), "the log shows that it no longer has a key");
    decoders = new ValueDecoder[columns.size()];
    changes = new RowChanges(table);
    set = new boolean[columns.size()];
    computed =
        IntStream.range(0, columns.size())
            .filter(i -> mariaDb && ColumnTraits.of(table.columns().get(i)).generated())
            .toArray();
    defaultValues = columns.stream().map(column -> ColumnTraits.of(column).defaultValue()).toList();
    for (int i = 0; i < decoders.length; i++) {
      Column column = columns.get(i);
      String differs =
          "the log shows another column than " + column.name() + " " + column.sourceType();
      decoders[i] =
          Decoders.choose(column, found.get(i), charsets)
              .orElseThrow(() -> new UnusableRowsException(differs));

      require(
          keyless
              || !changes.identifies(i)
              || charsets
                  .name(found.get(i).collation())
                  .filter(CharacterSets::hasDuplicates)
                  .isEmpty(),
          "its key's character set does not map one to one to Unicode");
    }
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new UnusableRowsException(otherwise);
    }
  }

  void insert(RowImage row, RowSink sink) {
    if (!row.isComplete()) {
      for (int i = 0; i < decoders.length; i++) {
        if (!row.has(i) && defaultValues.get(i).isEmpty()) {
          throw new UnusableRowsException(
              "an insert was logged without "
                  + columns.get(i).name()
                  + ", whose default is not known");
        }
      }
    }
    sink.beginInsert();
    for (int i = 0; i < decoders.length; i++) {
      if (row.has(i)) {
        row.push(i, decoders[i], sink);
      } else {
        TextValues.push(columns.get(i).type(), defaultValues.get(i).orElseThrow().text(), sink);
      }
    }
    sink.endRow();
  }

  void delete(RowImage row, RowSink sink) {
    changes.delete(identified(row, row), sink);
  }

  private OldImage identified(RowImage before, RowImage after) {
    old.before = before;
    old.after = after;
    require(
        before.isComplete() || changes.isIdentified(old),
        "a change was logged without the columns that identify its row");
    return old;
  }

  /**
   * @param patches the columns whose value in the after image is a list of changes to a JSON
   *     document
   */
  void update(RowImage before, RowImage after, BitSet patches, RowSink sink) {
    requireGenerated(after);
    Map<Integer, byte[]> patched = patches.isEmpty() ? Map.of() : patch(before, after, patches);
    boolean whole = after.isComplete() || completeTogether(before, after);
    require(
        changes.beginUpdate(identified(before, after), whole, set, sink),
        "a key was changed by an update that was logged without its whole row");
    for (int i = 0; i < decoders.length; i++) {
      byte[] json = patches.get(i) ? patched.get(i) : null;
      if (json != null) {
        sink.text(json, 0, json.length);
      } else {
        (after.has(i) ? after : before).push(i, decoders[i], sink);
      }
    }
    sink.endRow();
  }

  private void requireGenerated(RowImage after) {
    for (int column : computed) {
      require(after.has(column), "an update was logged without its generated columns");
    }
  }

  /**
   * Whether an update gives a row another key, and the log lacks some of the row's other values.
   */
  boolean movesPartialRow(RowImage before, RowImage after) {
    return !after.isComplete()
        && !completeTogether(before, after)
        && IntStream.range(0, decoders.length)
            .anyMatch(i -> changes.identifies(i) && after.changes(i, before));
  }

  /**
   * Returns a row's change as an edit by its key, which the copy can complete.
   *
   * @param after null if the row was deleted
   */
  RowEdit edit(RowImage before, @Nullable RowImage after) {
    require(!keyless, "a change was logged without the columns that identify its row");
    identified(before, before);
    @Nullable Object[] old = decode(before);
    List<Integer> ids = columns.stream().map(Column::id).toList();
    Map<Integer, @Nullable Object> assignments = new HashMap<>();
    if (after != null) {
      requireGenerated(after);
      @Nullable Object[] values = decode(after);
      IntStream.range(0, values.length)
          .filter(i -> after.changes(i, before))
          .forEach(i -> assignments.put(ids.get(i), values[i]));
    }
    List<Integer> key = table.key();
    return new RowEdit(
        new MatchColumns(table.name(), key, Collections.nCopies(key.size(), Collation.EXACT)),
        key.stream().map(id -> Objects.requireNonNull(old[ids.indexOf(id)])).toList(),
        assignments);
  }

  private @Nullable Object[] decode(RowImage row) {
    List<TypedRow> decoded = new ArrayList<>();
    RowSink sink =
        new CapturingSink(
            table,
            columns.stream().map(Column::id).toList(),
            DiscardingRowSink.INSTANCE,
            decoded::add);
    sink.beginInsert();
    for (int i = 0; i < decoders.length; i++) {
      row.push(i, decoders[i], sink);
    }
    sink.endRow();
    return decoded.get(0).values();
  }

  /**
   * Fails if a partial update may really be a REPLACE. A REPLACE either sets the key that it
   * collides on, which an update seldom does, or hits the row whose key has the default value.
   */
  void requireNoReplace(RowImage before, RowImage after) {
    boolean setsKey = false;
    boolean hasDefaultKey = true;
    for (int i = 0; i < decoders.length; i++) {
      if (changes.identifies(i)) {
        setsKey |= after.has(i);
        hasDefaultKey = hasDefaultKey && hasDefaultValue(before, i);
      }
    }
    require(
        !setsKey && !hasDefaultKey,
        "a partial row may be a REPLACE, which MariaDB logs without its defaults");
  }

  private boolean hasDefaultValue(RowImage row, int column) {
    Optional<Constant> defaultValue = defaultValues.get(column);
    if (defaultValue.isEmpty()) {
      return false;
    }
    LastValueSink spelling = new LastValueSink();
    TextValues.push(columns.get(column).type(), defaultValue.get().text(), spelling);
    String expected = spelling.text();
    row.push(column, decoders[column], spelling);
    return expected.equalsIgnoreCase(spelling.text());
  }

  private boolean completeTogether(RowImage before, RowImage after) {
    boolean complete = true;
    for (int i = 0; i < set.length; i++) {
      set[i] = after.has(i) || before.has(i);
      complete &= set[i];
    }
    return complete;
  }

  private static Map<Integer, byte[]> patch(RowImage before, RowImage after, BitSet patches) {
    String reason = "a partial JSON update was logged without the document that it changes";
    Map<Integer, byte[]> patched = new HashMap<>();
    for (int column : patches.stream().filter(after::hasValue).toArray()) {
      require(before.hasValue(column), reason);
      patched.put(
          column,
          JsonPatch.apply(before.value(column), after.value(column))
              .orElseThrow(
                  () -> new UnusableRowsException("a partial JSON update could not be applied")));
    }
    return patched;
  }
}
