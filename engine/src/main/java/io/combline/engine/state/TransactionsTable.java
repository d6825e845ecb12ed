package io.combline.engine.state;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.NameRule;
import io.combline.core.model.Position;
import io.combline.core.model.PublishedName;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.model.ViewState;
import io.combline.core.spi.RowSink;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * The internal table that has each transaction's seqno, commit time and GTID. It is staged, merged
 * and read like a source's table.
 */
public final class TransactionsTable {
  private static final long MICROS = 1_000_000;
  private static final TableSchema SCHEMA =
      new TableSchema(
          new TableName("", "transactions"),
          "The source's transactions",
          List.of(
              column(1, "seqno", Kind.BIGINT, "As in the staging lines"),
              column(2, "commit_time", Kind.TIMESTAMP, "In UTC"),
              column(3, "source_id", Kind.STRING, "The GTID, or else the place in the log")),
          List.of(1),
          List.of(),
          List.of(),
          3,
          false,
          Map.of());
  public static final SchemaVersion VERSION = new SchemaVersion(1, SCHEMA);

  /** One row of the table. */
  public record Transaction(long seqno, Instant time, String sourceId) {
    public static Transaction of(TypedRow row) {
      return new Transaction(
          (Long) Objects.requireNonNull(row.values()[0]),
          ((LocalDateTime) Objects.requireNonNull(row.values()[1])).toInstant(ZoneOffset.UTC),
          (String) Objects.requireNonNull(row.values()[2]));
    }

    public void writeTo(RowSink sink) {
      byte[] id = sourceId.getBytes(StandardCharsets.UTF_8);
      new TransactionsTable()
          .write(sink, seqno, ChronoUnit.MICROS.between(Instant.EPOCH, time), id, id.length);
    }
  }

  private long second;
  private LocalDateTime time = LocalDateTime.ofEpochSecond(0, 0, ZoneOffset.UTC);

  private static Column column(int id, String name, Kind kind, String comment) {
    return new Column(id, name, "", ColumnType.of(kind), false, comment, null, Map.of());
  }

  /** The state before a source's first commit. */
  public static SourceState firstState(String source, Position position, ViewState views) {
    return new SourceState(
        UUID.randomUUID().toString(),
        0,
        0,
        position,
        SourceState.TRANSACTIONS,
        Map.of(SourceState.TRANSACTIONS, empty(source)),
        List.of(),
        Map.of(),
        views,
        Map.of(),
        null);
  }

  /**
   * Returns the table without rows, after its files were lost. No copy can bring them back.
   *
   * @param nowMillis transactions that committed before this time may be missing from it
   */
  static Table emptied(Table table, long seqno, long nowMillis) {
    return table
        .withServed(TableFileSet.empty(new SchemaVersion(table.lastVersion() + 1, SCHEMA), seqno))
        .frozenAt(nowMillis);
  }

  private static Table empty(String source) {
    PublishedName publishedName =
        new PublishedName(
            NameRule.internalDatabase(source),
            SCHEMA.name().table(),
            SCHEMA.columns().stream().collect(Collectors.toMap(Column::name, Column::name)));
    return Table.unknown(SourceState.TRANSACTIONS, SCHEMA.name())
        .withPublishedName(publishedName)
        .withServed(TableFileSet.empty(VERSION, 0));
  }

  public void write(RowSink sink, long seqno, long epochMicros, byte[] id, int idLength) {
    if (epochMicros / MICROS != second) {
      second = epochMicros / MICROS;
      time = LocalDateTime.ofEpochSecond(second, 0, ZoneOffset.UTC);
    }
    sink.beginInsert();
    sink.integer(seqno);
    sink.timestamp(time, (int) (epochMicros % MICROS));
    sink.text(id, 0, idLength);
    sink.endRow();
  }
}
