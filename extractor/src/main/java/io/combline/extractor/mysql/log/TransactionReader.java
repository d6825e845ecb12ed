package io.combline.extractor.mysql.log;

import io.combline.extractor.mysql.event.Event;
import io.combline.extractor.mysql.event.EventReader;
import io.combline.extractor.mysql.event.EventType;
import io.combline.extractor.mysql.event.QueryEvent;
import io.combline.extractor.mysql.event.TransactionStart;
import java.io.IOException;

/** Reads one transaction, from after its GTID event to its end. */
final class TransactionReader {
  private static final String XA_COMMIT = "XA COMMIT ";
  private static final String XA_ROLLBACK = "XA ROLLBACK ";

  private final EventReader reader;
  private final TransactionEvents changes;
  private final XaTransactions xa;

  TransactionReader(EventReader reader, TransactionEvents changes, XaTransactions xa) {
    this.reader = reader;
    this.changes = changes;
    this.xa = xa;
  }

  /** Reads a transaction, and returns the time of its first statement in seconds, or zero. */
  long read(TransactionStart start) throws IOException {
    changes.begin();
    if (start.beginsXa()) {
      xa.hold(reader, start.fileOffset());
      return 0;
    }
    boolean begun = start.begins();
    Event event = reader.next();
    long statementSeconds = event.seconds();
    for (; event.type() != EventType.XID; event = reader.next()) {
      if (!event.type().isQuery()) {
        changes.apply(event, reader.serverVersion());
      } else if (QueryEvent.isBegin(event)) {
        begun = true;
      } else if (ends(new QueryEvent(event), start) || !begun) {
        break;
      }
    }
    return statementSeconds;
  }

  /** Applies a statement, and says whether it ends a transaction that has begun. */
  private boolean ends(QueryEvent query, TransactionStart start) throws IOException {
    String opening = query.opening();
    if (opening.equals("ROLLBACK")) {
      changes.rollback();
    } else if (opening.startsWith(XaTransactions.START)) {
      xa.hold(reader, start.fileOffset());
    } else if (opening.startsWith(XA_COMMIT)) {
      xa.commit(opening.substring(XA_COMMIT.length()), start.fileOffset(), reader.serverVersion());
    } else if (opening.startsWith(XA_ROLLBACK)) {
      xa.rollback(opening.substring(XA_ROLLBACK.length()));
    } else if (!opening.equals("COMMIT")) {
      changes.apply(query, reader.serverVersion());
      return false;
    }
    return true;
  }
}
