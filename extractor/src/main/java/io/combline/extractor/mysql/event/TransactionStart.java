package io.combline.extractor.mysql.event;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.combline.core.spi.ChangeSink;
import io.combline.extractor.mysql.position.FileOffset;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The contents of the GTID event that starts a transaction. One instance is reused for all
 * transactions.
 */
public final class TransactionStart {
  private static final int UUID_BYTES = 16;
  private static final int STANDALONE = 1;
  private static final int PREPARES_XA = 64;
  private static final long HAS_ORIGINAL_TIME = 1L << 55;
  private static final int COMMIT_TIME_FIELD = 6;
  private static final int ORIGINAL_TIME_FIELD = 7;

  private byte[] originKey = new byte[0];
  private String origin = "";
  private byte[] id = new byte[0];
  private int idPrefix;
  private int idLength;
  private long number;
  private long micros;
  private long serverId;
  private int mariaDbFlags;
  private String file = "";
  private long offset;
  private long fingerprint;

  /** Takes the event that was just read, and says whether it starts a transaction. */
  public boolean read(Event event, EventReader reader) {
    micros = event.seconds() * 1_000_000;
    serverId = event.serverId();
    mariaDbFlags = STANDALONE;
    switch (event.type()) {
      case GTID, ANONYMOUS_GTID -> readMySql(event, reader);
      case TAGGED_GTID -> readTagged(event.body());
      case MARIADB_GTID -> readMariaDb(event);
      default -> {
        return false;
      }
    }
    file = reader.file();
    offset = reader.startOffset();
    fingerprint = event.fingerprint();
    writeId(origin.isEmpty() ? offset : number);
    return true;
  }

  private void readMySql(Event event, EventReader reader) {
    Bytes body = event.body();
    body.skip(1);
    int uuid = body.skip(UUID_BYTES);
    byte[] bytes = body.array();
    if (event.type() == EventType.ANONYMOUS_GTID) {
      if (!origin.isEmpty() || !file.equals(reader.file())) {
        setOrigin(new byte[0], "", reader.file() + ":");
      }
    } else if (!Arrays.equals(bytes, uuid, uuid + UUID_BYTES, originKey, 0, originKey.length)) {
      byte[] key = Arrays.copyOfRange(bytes, uuid, uuid + UUID_BYTES);
      setOrigin(key, Bytes.uuid(key), Bytes.uuid(key) + ":");
    }
    number = body.number(8);
    // These bytes give the order among parallel transactions, which we do not need.
    body.skip(17);
    long here = body.number(7);
    if ((here & HAS_ORIGINAL_TIME) == 0) {
      micros = here;
    } else {
      takeOriginal(body.number(7));
    }
  }

  /**
   * Reads a tagged GTID event, which consists of numbered fields in MySQL's serialization format.
   */
  private void readTagged(Bytes body) {
    for (int header = 0; header < 3; header++) {
      varint(body);
    }
    field(body, 0);
    varint(body);
    field(body, 1);
    byte[] uuid = new byte[UUID_BYTES];
    for (int i = 0; i < uuid.length; i++) {
      uuid[i] = (byte) varint(body);
    }
    field(body, 2);
    number = varint(body) >>> 1;
    field(body, 3);
    String tag = body.text(varint(body));
    if (!tag.matches("([a-z_]\\w*)?")) {
      throw new DamagedLogException("a GTID has an invalid tag");
    }
    String tagged = Bytes.uuid(uuid) + (tag.isEmpty() ? "" : ":" + tag);
    setOrigin(new byte[0], tagged, tagged + ":");
    long here = 0;
    for (int next = 4; next <= COMMIT_TIME_FIELD; next++) {
      field(body, next);
      here = varint(body);
    }
    if (varint(body) == ORIGINAL_TIME_FIELD) {
      takeOriginal(varint(body));
    } else {
      micros = here;
    }
  }

  /** A primary before MySQL 8.0 gives no commit time, so the event's own time is kept. */
  private void takeOriginal(long original) {
    micros = original == 0 ? micros : original;
  }

  private static void field(Bytes body, int expected) {
    if (varint(body) != expected) {
      throw new DamagedLogException("a tagged GTID has an unknown layout");
    }
  }

  /**
   * Reads a number of variable length. Each low bit that is set in the first byte stands for one
   * more byte.
   */
  private static long varint(Bytes body) {
    int first = body.u8();
    int more = Integer.numberOfTrailingZeros(~first);
    long rest = body.number(more);
    return more == Long.BYTES ? rest : rest << (7 - more) | first >> (more + 1);
  }

  private void readMariaDb(Event event) {
    Bytes body = event.body();
    number = body.number(8);
    long domain = body.number(4);
    mariaDbFlags = body.u8();
    long key = domain << 32 | event.serverId();
    if (originKey.length != Long.BYTES || Bytes.bigEndian(originKey, 0, Long.BYTES) != key) {
      String text = domain + "-" + event.serverId();
      setOrigin(ByteBuffer.allocate(Long.BYTES).putLong(key).array(), text, text + "-");
    }
  }

  private void setOrigin(byte[] key, String text, String prefix) {
    originKey = key;
    origin = text;
    idPrefix = prefix.length();
    id = (prefix + "0".repeat(20)).getBytes(US_ASCII);
  }

  private void writeId(long value) {
    idLength = idPrefix + 1;
    for (long rest = (value >>> 1) / 5; rest > 0; rest /= 10) {
      idLength++;
    }
    long rest = value;
    for (int at = idLength - 1; at >= idPrefix; at--) {
      // This divides by ten as an unsigned number.
      long tens = (rest >>> 1) / 5;
      id[at] = (byte) ('0' + rest - tens * 10);
      rest = tens;
    }
  }

  /** Returns the part of the GTID before the number, or "" if the transaction has no GTID. */
  public String origin() {
    return origin;
  }

  public long number() {
    return number;
  }

  public FileOffset fileOffset() {
    return new FileOffset(file, offset);
  }

  public long offset() {
    return offset;
  }

  public long fingerprint() {
    return fingerprint;
  }

  /** Returns whether the event also stands for BEGIN, as MariaDB's does. */
  public boolean begins() {
    return (mariaDbFlags & STANDALONE) == 0;
  }

  /** Returns whether the event also stands for XA START. */
  public boolean beginsXa() {
    return (mariaDbFlags & PREPARES_XA) != 0;
  }

  /** Returns when the transaction committed on the server where it first ran. */
  public long micros() {
    return micros;
  }

  /** Returns the id of the server where the transaction first ran. */
  public long serverId() {
    return serverId;
  }

  public void commit(ChangeSink sink, long epochMicros) {
    sink.commit(epochMicros, id, idLength);
  }
}
