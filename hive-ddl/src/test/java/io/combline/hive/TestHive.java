package io.combline.hive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import io.combline.hive.session.HiveRows;
import io.combline.hive.session.HiveSession;
import io.combline.hive.session.HiveSettings;
import io.combline.sandbox.TestServers;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** The shared cluster. Rows are text: values between bars, with {@code \N} for NULL. */
public final class TestHive {
  private static HiveSession session;

  private TestHive() {}

  public static HiveSettings settings() {
    return new HiveSettings(TestServers.cluster().hiveUrl(), null, null);
  }

  public static synchronized HiveSession session() {
    if (session == null) {
      session = HiveSession.open(settings());
    }
    return session;
  }

  public static String uniqueName() {
    return "hive" + UUID.randomUUID().toString().substring(0, 8);
  }

  public static List<String> rows(String sql) {
    return rows(session(), sql);
  }

  public static List<String> rows(HiveSession session, String sql) {
    return session.query(
        sql,
        results -> {
          HiveRows rows = new HiveRows(results);
          List<String> all = new ArrayList<>();
          while (rows.next()) {
            StringJoiner row = new StringJoiner("|");
            for (int column = 0; column < rows.names().size(); column++) {
              row.add(Objects.toString(rows.text(column), "\\N"));
            }
            all.add(row.toString());
          }
          return all;
        });
  }

  /** Returns a property of a table or view, or empty text if it has none of that name. */
  public static String property(String table, String name) {
    return session().show("SHOW TBLPROPERTIES " + table).stream()
        .filter(row -> row.get(0).equals(name))
        .map(row -> row.get(1))
        .findFirst()
        .orElse("");
  }

  public static void beeline(java.nio.file.Path script) throws IOException, InterruptedException {
    File log = new File(script + ".log");
    Process beeline =
        new ProcessBuilder(TestServers.cluster().beelineCommand("-f", script.toString()))
            .redirectErrorStream(true)
            .redirectOutput(log)
            .start();
    assertThat(beeline.waitFor()).withFailMessage(() -> contentOf(log)).isZero();
  }

  public static List<String> columns(String table) {
    return session()
        .query("SELECT * FROM " + table + " LIMIT 0", results -> new HiveRows(results).names());
  }

  public static FileSystem hdfs() throws IOException {
    Configuration settings = new Configuration();
    settings.set("dfs.replication", "1");
    return FileSystem.get(TestServers.cluster().hdfsUri(), settings);
  }

  /** Writes lines that have bars for separators. */
  public static void write(URI folder, String file, List<String> lines) {
    try (OutputStream out = hdfs().create(new Path(new Path(folder), file))) {
      out.write(
          (String.join("\n", lines).replace('|', '\1') + "\n").getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
