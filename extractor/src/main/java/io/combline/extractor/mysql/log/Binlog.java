package io.combline.extractor.mysql.log;

import io.combline.core.ComblineException;
import io.combline.core.model.Position;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeLog;
import io.combline.core.spi.ChangeSink;
import io.combline.extractor.mysql.ddl.PartitionAdoption;
import io.combline.extractor.mysql.ddl.StatementDispatcher;
import io.combline.extractor.mysql.event.DamagedLogException;
import io.combline.extractor.mysql.event.Event;
import io.combline.extractor.mysql.event.EventReader;
import io.combline.extractor.mysql.event.TransactionStart;
import io.combline.extractor.mysql.follow.Cascades;
import io.combline.extractor.mysql.follow.FollowedTables;
import io.combline.extractor.mysql.follow.Lookups;
import io.combline.extractor.mysql.partition.MisplacedRows;
import io.combline.extractor.mysql.position.BinlogPosition;
import io.combline.extractor.mysql.schema.TableSelection;
import io.combline.extractor.mysql.value.Charsets;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** One connection to a server's binary log. It reads on its caller's thread. */
final class Binlog implements ChangeLog {
  /** What a reader needs of the server besides the stream of events. */
  interface Link extends LogFiles {
    /** Notes a position that a table is followed from. */
    void following(BinlogPosition from);

    /**
     * Throws if the reader may be missing changes. It is called between transactions.
     *
     * @param parents the tables that cascade to followed ones
     */
    void audit(Supplier<BinlogPosition> reader, Set<TableName> parents);

    /** Returns the commit time to report for a transaction that changed no followed table. */
    long timeOfOther(TransactionStart transaction);

    ComblineException failure(Exception cause, BinlogPosition position);

    /** Closes the connections. Any thread may call it. */
    void close();
  }

  private final Link link;
  private final EventReader reader;
  private final ReaderPosition position;
  private final Supplier<BinlogPosition> current;
  private final TransactionStart start = new TransactionStart();
  private final FollowedTables tables;
  private final Set<TableName> parents;
  private final TransactionReader transactions;
  private final MisplacedRows misplaced;
  private final PartitionAdoption adoption;
  private volatile boolean closed;

  /**
   * @param existing the selected tables that the server has
   */
  Binlog(
      Link link,
      EventReader reader,
      ReaderPosition position,
      TableSelection selection,
      List<TableName> existing,
      Charsets charsets,
      Lookups lookups) {
    this.link = link;
    this.misplaced = lookups.misplacedRows();
    this.reader = reader;
    this.position = position;
    this.current = position::current;
    tables = new FollowedTables(selection, position.current().server(), start, existing, lookups);
    Cascades cascades = new Cascades(tables, lookups);
    parents = cascades.parents();
    adoption = new PartitionAdoption(tables, lookups, position.current().server());
    boolean mariaDb = reader.serverVersion().contains("MariaDB");
    TransactionEvents changes =
        new TransactionEvents(
            new MappedTable.Context(tables, cascades, charsets, mariaDb, new AnnotateRowsEvent()),
            new StatementDispatcher(tables, cascades, charsets, lookups, adoption));
    transactions =
        new TransactionReader(reader, changes, new XaTransactions(link, changes, tables));
  }

  @Override
  public void follow(TableSchema table, Position from) {
    BinlogPosition position = BinlogPosition.parse(from);
    link.following(position);
    misplaced.follow(table);
    tables.follow(table, position);
  }

  @Override
  public boolean read(ChangeSink sink, Duration wait) {
    try {
      if (closed) {
        throw new IOException("the connection was closed");
      }
      return readOrWait(sink, wait);
    } catch (IOException | DamagedLogException e) {
      close();
      throw link.failure(e, position.current());
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private boolean readOrWait(ChangeSink sink, Duration wait) throws IOException {
    link.audit(current, parents);
    adoption.lookUp();
    long began = 0;
    while (true) {
      while (!reader.hasBuffered()) {
        began = began == 0 ? System.nanoTime() : began;
        if (!reader.poll() && System.nanoTime() - began >= wait.toNanos()) {
          link.audit(current, parents);
          return false;
        }
      }
      Event event = reader.next();
      if (start.read(event, reader)) {
        tables.begin(sink, current);
        adoption.reach(reader.file(), reader.startOffset());
        long statementSeconds = transactions.read(start);
        tables.end(reader.file(), reader.offset());
        adoption.reach(reader.file(), reader.offset());
        start.commit(sink, tables.usedSink() ? start.micros() : link.timeOfOther(start));
        position.after(start, statementSeconds, reader);
        return true;
      }
      switch (event.type()) {
        case ROTATE, HEARTBEAT, FILE_NOTE, IGNORABLE -> position.moveTo(reader);
        // Reading cannot resume between the format and the note that a file is encrypted.
        case FORMAT -> {}
        default -> throw TransactionEvents.unexpected(event);
      }
    }
  }

  @Override
  public Position position() {
    return position.current().toPosition();
  }

  @Override
  public void close() {
    closed = true;
    link.close();
  }
}
