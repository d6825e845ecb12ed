package io.combline.benchmarks;

import io.combline.benchmarks.peer.Debezium;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs the Debezium peer, and checks the file that it writes. */
final class DebeziumRun {
  private DebeziumRun() {}

  /**
   * @param start {@code snapshot}, or else the slot to stream from
   */
  static Rig.Times time(
      Rig rig, Origin origin, String table, long rows, Fingerprint expected, String start)
      throws IOException, InterruptedException {
    Path file = rig.dir().resolve("debezium.txt");
    Rig.Times times =
        rig.peer(
            Debezium.class, origin.kind().key(), origin.server().port(), table, start, rows, file);
    Fingerprint.Replay replay = new Fingerprint.Replay(rows, 1);
    replay.apply(Files.newInputStream(file));
    replay.result().require(expected, "Debezium");
    Files.delete(file);
    return times;
  }
}
