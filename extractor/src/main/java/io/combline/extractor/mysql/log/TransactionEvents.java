package io.combline.extractor.mysql.log;

import io.combline.core.model.TableName;
import io.combline.core.spi.LogGapException;
import io.combline.extractor.mysql.ddl.StatementDispatcher;
import io.combline.extractor.mysql.event.Bytes;
import io.combline.extractor.mysql.event.DamagedLogException;
import io.combline.extractor.mysql.event.Event;
import io.combline.extractor.mysql.event.QueryEvent;
import io.combline.extractor.mysql.follow.FollowedTables;
import io.combline.extractor.mysql.schema.Constants;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Applies the events inside a transaction: rows, savepoints and statements. */
final class TransactionEvents {
  private static final int MOST_MAPPED_TABLES = 20_000;
  private static final String SAVEPOINT = "SAVEPOINT ";
  private static final String ROLLBACK_TO = "ROLLBACK TO ";

  private final MappedTable.Context context;
  private final FollowedTables tables;
  private final StatementDispatcher statements;
  private final Map<Long, MappedTable> mapped = new HashMap<>();
  private final Map<String, Integer> savepoints = new HashMap<>();

  /**
   * The tables without transactions that got rows in this transaction. A rollback may leave those
   * rows in place.
   */
  private final Set<TableName> permanent = new HashSet<>();

  private long lastNumber = -1;
  private @Nullable MappedTable last;

  TransactionEvents(MappedTable.Context context, StatementDispatcher statements) {
    this.context = context;
    this.tables = context.tables();
    this.statements = statements;
  }

  void begin() {
    context.statement().clear();
    savepoints.clear();
    permanent.clear();
    // A table gets a new number each time the server reopens it, so the map would grow for ever.
    if (mapped.size() > MOST_MAPPED_TABLES) {
      mapped.clear();
      lastNumber = -1;
    }
  }

  void apply(Event event, String serverVersion) {
    switch (event.type()) {
      case TABLE_MAP -> map(event.body(), serverVersion);
      case WRITE_ROWS, UPDATE_ROWS, PARTIAL_UPDATE_ROWS, DELETE_ROWS -> rows(event);
      case QUERY, COMPRESSED_QUERY, LOAD_QUERY -> apply(new QueryEvent(event), serverVersion);
      case ANNOTATION -> context.statement().read(event.body());
      case CONTEXT, HEARTBEAT, IGNORABLE -> {}
      default -> throw unexpected(event);
    }
  }

  static RuntimeException unexpected(Event event) {
    return switch (event.type()) {
      case INCIDENT ->
          new LogGapException("The server notes in its log that some changes are missing from it.");
      case UNKNOWN -> new DamagedLogException("an event has the unknown type " + event.code());
      default -> new DamagedLogException("an event of type " + event.code() + " is out of place");
    };
  }

  private @Nullable MappedTable table(long number) {
    if (number != lastNumber) {
      lastNumber = number;
      last = mapped.get(number);
    }
    return last;
  }

  private void map(Bytes body, String serverVersion) {
    long number = body.number(6);
    body.skip(2);
    MappedTable table = table(number);
    if (table == null || !table.isDescribedBy(body)) {
      last = new MappedTable(context, body.takeRest(), serverVersion);
      mapped.put(number, last);
    }
  }

  private void rows(Event event) {
    Bytes body = event.body();
    MappedTable table = table(body.number(6));
    if (table == null) {
      // A statement that changed nothing may end in an event for no table, which has no columns.
      if (body.end() - body.at() > 6) {
        throw new DamagedLogException("rows come before their table's description");
      }
      return;
    }
    table.apply(event, body);
    if (table.wrotePermanently()) {
      permanent.add(table.name());
    }
  }

  void apply(QueryEvent query, String serverVersion) {
    String opening = query.opening();
    if (query.isOversized()) {
      tables.lostAll("a statement in the log is too large to parse in this heap (-Xmx)");
    } else if (opening.startsWith(SAVEPOINT)) {
      savepoints.put(savepointName(opening, SAVEPOINT), tables.sink().savepoint());
    } else if (opening.startsWith(ROLLBACK_TO)) {
      rollbackTo(savepointName(opening, ROLLBACK_TO));
    } else if (!opening.startsWith("XA END ") && !query.withoutEffect()) {
      statements.apply(query, serverVersion);
    }
  }

  /**
   * Normalizes a savepoint's name. The server ignores case and accents, and quotes the name only if
   * the session asks for that.
   */
  private static String savepointName(String statement, String verb) {
    return Normalizer.normalize(statement.substring(verb.length()), Normalizer.Form.NFD)
        .replaceAll("[\\p{M}`\"]", "")
        .toLowerCase(Locale.ROOT);
  }

  private void rollbackTo(String name) {
    Integer savepoint = savepoints.get(name);
    if (savepoint != null) {
      tables.sink().rollbackTo(savepoint);
      losePermanent();
    } else if (Constants.isAscii(name + savepoints.keySet())) {
      // A savepoint that is set before anything was written is not logged.
      rollback();
    } else {
      tables.lostAll("a transaction was rolled back to a savepoint that the log does not show");
    }
  }

  void rollback() {
    tables.sink().rollback();
    savepoints.clear();
    losePermanent();
  }

  private void losePermanent() {
    permanent.forEach(
        table -> tables.lost(table, "a rollback may have left some of its rows in place"));
  }
}
