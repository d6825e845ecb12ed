package io.combline.benchmarks;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import java.util.zip.CRC32;
import org.apache.kudu.client.AsyncKuduScanner;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduScanner;

/** A table's row count, and the sum of the CRC-32 of each row's id, k and c. */
record Fingerprint(long rows, long sum) {
  private static final Pattern SEPARATOR = Pattern.compile("\u0001");

  static Fingerprint of(Origin origin, String table) throws SQLException {
    return read(
        origin.sql(),
        origin.kind().either("concat_ws('|', id, k, c)", "concat_ws('|', id, k, c)::bytea"),
        table);
  }

  static Fingerprint of(Sql hive, String table) throws SQLException {
    return read(hive, "concat_ws('|', CAST(id AS STRING), CAST(k AS STRING), c)", table);
  }

  static Fingerprint of(KuduClient kudu, String table) throws KuduException {
    KuduScanner scan =
        kudu.newScannerBuilder(kudu.openTable(table))
            .readMode(AsyncKuduScanner.ReadMode.READ_AT_SNAPSHOT)
            .build();
    return of(
        StreamSupport.stream(scan.spliterator(), false)
            .map(row -> row.getInt("id") + "|" + row.getInt("k") + "|" + row.getString("c")));
  }

  /** Takes rows that are written as {@code id|k|c}. */
  static Fingerprint of(Stream<String> rows) {
    LongSummaryStatistics checksums =
        rows.mapToLong(
                row -> {
                  CRC32 crc = new CRC32();
                  crc.update(row.getBytes(StandardCharsets.UTF_8));
                  return crc.getValue();
                })
            .summaryStatistics();
    return new Fingerprint(checksums.getCount(), checksums.getSum());
  }

  /** Takes the CRC-32 of another text than that of id, k and c. */
  static Fingerprint read(Sql server, String text, String table) throws SQLException {
    List<String> row =
        server
            .query("SELECT count(*), coalesce(sum(crc32(%s)), 0) FROM %s".formatted(text, table))
            .get(0);
    return new Fingerprint(Long.parseLong(row.get(0)), Long.parseLong(row.get(1)));
  }

  /** Throws unless it is the source's. */
  void require(Fingerprint source, String whose) {
    if (!equals(source)) {
      throw new IllegalStateException(
          "%s has %s, but the source has %s".formatted(whose, this, source));
    }
  }

  /** Works out the table that files of changes leave, for ids that are small numbers. */
  static final class Replay {
    private final BitSet present = new BitSet();
    private final int[] checksums;
    private final int idField;

    /**
     * @param idField the place of the id in a line, whose first field is the op
     */
    Replay(long highestId, int idField) {
      this.checksums = new int[Math.toIntExact(highestId + 1)];
      this.idField = idField;
    }

    void apply(InputStream file) throws IOException {
      try (BufferedReader lines =
          new BufferedReader(new InputStreamReader(file, StandardCharsets.ISO_8859_1))) {
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
          List<String> fields = List.of(SEPARATOR.split(line, idField + 4));
          int id = Integer.parseInt(fields.get(idField));
          CRC32 crc = new CRC32();
          crc.update(
              String.join("|", fields.subList(idField, idField + 3))
                  .getBytes(StandardCharsets.ISO_8859_1));
          checksums[id] = (int) crc.getValue();
          present.set(id, !fields.get(0).equals("D"));
        }
      }
    }

    Fingerprint result() {
      return new Fingerprint(
          present.cardinality(),
          present.stream().mapToLong(id -> Integer.toUnsignedLong(checksums[id])).sum());
    }
  }
}
