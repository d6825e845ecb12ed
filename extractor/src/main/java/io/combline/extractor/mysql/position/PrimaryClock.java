package io.combline.extractor.mysql.position;

import io.combline.extractor.mysql.position.Replication.Channel;
import io.combline.extractor.mysql.server.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Works out the time through which a server has all of its primaries' transactions. */
public final class PrimaryClock {
  /** A replica may look caught up while changes are on their way, but not for this long. */
  private static final long QUIET_MILLIS = 200;

  private static final long FORGET_AFTER_MILLIS = 10_000;

  /** A server at a moment when it had applied all that it had received. */
  private record Look(String server, List<String> received, long millis) {}

  private @Nullable Look earlier;
  private volatile long lastAnswer = Long.MAX_VALUE;

  /** Zero if unknown. */
  public synchronized long completeThroughMillis(Session session, long nowMillis)
      throws SQLException {
    Replication replication = new Replication(session);
    Optional<List<Channel>> channels = replication.channels();
    if (channels.isPresent() ? channels.get().isEmpty() : !replication.mayHaveChannels()) {
      lastAnswer = Long.MAX_VALUE;
      return nowMillis;
    }
    lastAnswer =
        channels.isPresent() && replication.logsReplicatedChanges()
            ? ofReplica(session, channels.get(), nowMillis)
            : 0;
    return lastAnswer;
  }

  /** Whether the last answer was a replica's. */
  public boolean isOnReplica() {
    return lastAnswer != Long.MAX_VALUE;
  }

  /** The last answer, which for a primary has no bound. */
  public long lastAnswerMillis() {
    return lastAnswer;
  }

  private long ofReplica(Session session, List<Channel> channels, long nowMillis)
      throws SQLException {
    Look before = earlier;
    earlier = look(session, channels, nowMillis).orElse(null);
    Look now = earlier;
    if (now == null) {
      return byLag(channels, nowMillis);
    }
    long age = before == null ? 0 : nowMillis - before.millis();
    if (before != null && age >= QUIET_MILLIS && age < FORGET_AFTER_MILLIS) {
      return before.equals(new Look(now.server(), now.received(), before.millis()))
          ? before.millis()
          : 0;
    }
    session.execute("DO SLEEP(" + QUIET_MILLIS / 1000.0 + ")");
    List<Channel> later = new Replication(session).channels().orElse(List.of());
    return look(session, later, nowMillis).filter(now::equals).isPresent() ? nowMillis : 0;
  }

  private static Optional<Look> look(Session session, List<Channel> channels, long millis) {
    return Optional.of(
            new Look(session.identity(), channels.stream().map(Channel::received).toList(), millis))
        .filter(unused -> channels.stream().allMatch(Channel::caughtUp));
  }

  /** The lag is in whole seconds, and servers also report zero for some work that is not done. */
  private static long byLag(List<Channel> channels, long nowMillis) {
    return channels.stream()
        .mapToLong(
            channel ->
                channel.caughtUp() || (channel.healthy() && channel.secondsBehind() > 0)
                    ? nowMillis - (channel.secondsBehind() + 1) * 1000
                    : 0)
        .min()
        .orElse(0);
  }
}
