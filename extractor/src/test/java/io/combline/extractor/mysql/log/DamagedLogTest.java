package io.combline.extractor.mysql.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.ComblineException;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import io.combline.core.model.TableName;
import io.combline.core.spi.ChangeSink;
import io.combline.core.spi.RowSink;
import io.combline.extractor.mysql.PlainLookups;
import io.combline.extractor.mysql.event.EventReader;
import io.combline.extractor.mysql.event.TransactionStart;
import io.combline.extractor.mysql.follow.BrokenKeys;
import io.combline.extractor.mysql.partition.MisplacedRows;
import io.combline.extractor.mysql.position.BinlogPosition;
import io.combline.extractor.mysql.position.FileOffset;
import io.combline.extractor.mysql.schema.TableSelection;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.value.Charsets;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damages logs that real servers wrote. */
@Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DamagedLogTest {
  private static final long SEED = Long.getLong("combline.seed", 1);
  private static final int RUNS = Integer.getInteger("combline.seeds", 250);
  private static final String END = "the end of the sample";

  /** What was committed, and the failure that ended the reading. */
  private record Outcome(List<String> transactions, String failure) {}

  @ParameterizedTest
  @ValueSource(strings = {"mysql", "mariadb"})
  void damagedBytesGiveAnErrorAndNoRow(String flavor) throws IOException {
    List<byte[]> events = events(flavor);
    byte[] stream = stream(events);
    Outcome intact = read(stream);
    assertThat(intact.failure()).isEqualTo(END);
    assertThat(intact.transactions()).hasSize(11).noneMatch(text -> text.contains("lost"));
    // The file's first event says whether the others have checksums, so the damage starts after it.
    int from = stream(events.subList(0, 2)).length;
    Random random = new Random(SEED);
    for (int run = 0; run < RUNS; run++) {
      Outcome outcome = read(damage(stream, from, stream.length, random));
      assertThat(outcome.transactions())
          .as("run %d", run)
          .hasSizeLessThan(intact.transactions().size())
          .isEqualTo(intact.transactions().subList(0, outcome.transactions().size()));
    }
  }

  /** With a right checksum wrong values cannot be told from right ones, but nothing may crash. */
  @ParameterizedTest
  @ValueSource(strings = {"mysql", "mariadb"})
  void malformedEventsGiveACleanError(String flavor) throws IOException {
    List<byte[]> intact = events(flavor);
    Random random = new Random(SEED);
    int refused = 0;
    for (int run = 0; run < RUNS; run++) {
      List<byte[]> events = new ArrayList<>(intact);
      int index = 2 + random.nextInt(events.size() - 2);
      byte[] event = events.get(index);
      events.set(index, withChecksum(damage(event, 0, event.length - 4, random)));
      refused += read(stream(events)).failure().equals(END) ? 0 : 1;
    }
    assertThat(refused).isGreaterThan(RUNS / 10);
  }

  @Test
  void anUnknownEventIsNotSkipped() throws IOException {
    List<byte[]> events = events("mysql");
    byte[] unknown = events.get(2).clone();
    unknown[4] = 99;
    unknown[17] = 0;
    events.add(3, withChecksum(unknown));
    assertThat(read(stream(events)))
        .isEqualTo(new Outcome(List.of(), "an event has the unknown type 99"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"mysql", "mariadb"})
  void anUnknownEventThatMayBeIgnoredIsSkippedAnywhere(String flavor) throws IOException {
    List<byte[]> events = events(flavor);
    Outcome intact = read(stream(events));
    ByteBuffer ignorable = littleEndian(ByteBuffer.allocate(30));
    ignorable.put(4, (byte) 100).putInt(9, 30).put(17, (byte) 0x80);
    for (int at = events.size(); at >= 2; at--) {
      events.add(at, withChecksum(ignorable.array()));
    }

    assertThat(read(stream(events))).isEqualTo(intact);
  }

  private static byte[] damage(byte[] bytes, int from, int to, Random random) {
    byte[] damaged = bytes.clone();
    int at = from + random.nextInt(to - from);
    damaged[at] ^= (byte) (random.nextBoolean() ? 1 << random.nextInt(8) : 1 + random.nextInt(255));
    if (random.nextInt(4) == 0) {
      Arrays.fill(
          damaged,
          at + 1,
          Math.min(to, at + 1 + random.nextInt(9)),
          (byte) (random.nextBoolean() ? 0xFF : 0));
    }
    return damaged;
  }

  /** The rotation that a server sends first, then the file's events. */
  private static List<byte[]> events(String flavor) throws IOException {
    ByteBuffer rotate = littleEndian(ByteBuffer.allocate(34));
    rotate.put(4, (byte) 4).putInt(9, 34).putLong(19, 4).put(27, "b.1".getBytes(UTF_8));
    List<byte[]> events = new ArrayList<>(List.of(withChecksum(rotate.array())));
    try (InputStream in = DamagedLogTest.class.getResourceAsStream("/logs/" + flavor + ".binlog")) {
      ByteBuffer file = littleEndian(ByteBuffer.wrap(in.readAllBytes()));
      for (int at = 4; at < file.limit(); at += file.getInt(at + 9)) {
        events.add(Arrays.copyOfRange(file.array(), at, at + file.getInt(at + 9)));
      }
    }
    return events;
  }

  private static ByteBuffer littleEndian(ByteBuffer buffer) {
    return buffer.order(ByteOrder.LITTLE_ENDIAN);
  }

  private static byte[] withChecksum(byte[] event) {
    CRC32 crc = new CRC32();
    crc.update(event, 0, event.length - 4);
    return littleEndian(ByteBuffer.wrap(event))
        .putInt(event.length - 4, (int) crc.getValue())
        .array();
  }

  private static byte[] stream(List<byte[]> events) {
    ByteBuffer packets =
        littleEndian(
            ByteBuffer.allocate(events.stream().mapToInt(event -> event.length + 5).sum()));
    int sequence = 1;
    for (byte[] event : events) {
      packets.putInt(sequence++ << 24 | event.length + 1).put((byte) 0).put(event);
    }
    return packets.array();
  }

  private static Outcome read(byte[] stream) throws IOException {
    EventReader reader = new EventReader(new ByteArrayInputStream(stream));
    reader.next();
    reader.next();
    SourceServer unused =
        new SourceServer(
            new SourceSettings("main", "jdbc:mysql://127.0.0.1/", "", "", TableFilter.ALL));
    Charsets charsets =
        new Charsets(
            Map.of(45, "utf8mb4", 46, "utf8mb4", 255, "utf8mb4", 54, "utf16", 63, "binary"),
            (charset, prefix) -> List.of());
    BinlogPosition from = new BinlogPosition("1", new FileOffset("b.1", 4), null, null);
    ReaderPosition start = new ReaderPosition(from, from, null, reader);
    Nowhere nowhere = new Nowhere();
    Binlog log =
        new Binlog(
            nowhere,
            reader,
            start,
            new TableSelection(unused, TableFilter.ALL),
            List.of(),
            charsets,
            nowhere);
    List<String> transactions = new ArrayList<>();
    StringBuilder calls = new StringBuilder();
    ChangeSink sink = transcript(calls);
    try {
      while (log.read(sink, Duration.ZERO)) {
        transactions.add(calls.toString());
        calls.setLength(0);
      }
      throw new AssertionError("It waits for more");
    } catch (ComblineException e) {
      return new Outcome(transactions, e.getMessage());
    }
  }

  /** Writes down each call, of itself and of the row sinks that it gives out. */
  private static ChangeSink transcript(StringBuilder calls) {
    return (ChangeSink)
        Proxy.newProxyInstance(
            ChangeSink.class.getClassLoader(),
            new Class<?>[] {ChangeSink.class, RowSink.class},
            (self, method, arguments) -> {
              boolean isSlice = arguments != null && arguments[0] instanceof byte[];
              calls
                  .append(method.getName())
                  .append(
                      isSlice
                          ? new String(
                              (byte[]) arguments[0],
                              (int) arguments[1],
                              (int) arguments[2],
                              ISO_8859_1)
                          : Arrays.deepToString(arguments));
              return method.getReturnType() == int.class ? (Object) 0 : self;
            });
  }

  /** Stands where the server would: the sample is all there is. */
  private static final class Nowhere implements Binlog.Link, PlainLookups {
    @Override
    public List<String> names() {
      return List.of();
    }

    @Override
    public LogFiles.Stream read(FileOffset from) throws IOException {
      throw new EOFException();
    }

    @Override
    public void following(BinlogPosition from) {}

    @Override
    public void audit(Supplier<BinlogPosition> reader, Set<TableName> parents) {}

    @Override
    public long timeOfOther(TransactionStart transaction) {
      return transaction.micros();
    }

    @Override
    public ComblineException failure(Exception cause, BinlogPosition position) {
      return ComblineException.outside(
          cause instanceof EOFException ? END : cause.getMessage(), cause);
    }

    @Override
    public void close() {}

    @Override
    public Optional<List<ForeignKey>> foreignKeys(TableName table) {
      return Optional.of(List.of());
    }

    @Override
    public Described describe(Set<TableName> tables) {
      return new Described(Map.of(), indirections("").asOf());
    }

    @Override
    public MisplacedRows misplacedRows() {
      return new MisplacedRows();
    }

    @Override
    public BrokenKeys brokenKeys() {
      return new BrokenKeys();
    }

    @Override
    public Indirections indirections(String schema) {
      return new Indirections(
          Set.of(), Set.of(), true, new BinlogPosition("1", new FileOffset("b.1", 4), null, null));
    }
  }
}
