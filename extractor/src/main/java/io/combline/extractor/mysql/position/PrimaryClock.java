package io.combline.extractor.mysql.position;

import io.combline.extractor.mysql.position.ReplicationStatus.Channel;
import io.combline.extractor.mysql.server.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Works out the time through which a server has all of its primaries' transactions. A replica that
 * keeps up has received a transaction a moment after its commit. So it is complete through the time
 * of one look at it once it has applied all that it had received at the next.
 */
public final class PrimaryClock {
  /** A replica may look caught up while changes are on their way, but not for this long. */
  private static final long IN_TRANSIT_MILLIS = 200;

  private static final long WAIT_EVERY_MILLIS = 5000;
  private static final long POLL_MILLIS = 50;
  private static final long LONGEST_WAIT_MILLIS = 1000;

  private record Sample(List<Channel> channels, long millis) {
    boolean isAppliedBy(List<Channel> later) {
      return IntStream.range(0, channels.size())
          .allMatch(i -> later.get(i).hasApplied(channels.get(i).received()));
    }
  }

  /** Oldest first, and at least the transit time apart. The replica kept up at each of them. */
  private final List<Sample> looks = new ArrayList<>();

  /** The replica and its primaries, which the looks and the known time are of. */
  private String servers = "";

  private long knownMillis;
  private long waitedAtMillis;
  private volatile long lastAnswer = Long.MAX_VALUE;

  /** Zero if unknown. */
  public synchronized long completeThroughMillis(SqlSession session, long nowMillis)
      throws SQLException {
    ReplicationStatus replication = new ReplicationStatus(session);
    Optional<List<Channel>> channels = replication.channels();
    if (channels.isPresent() ? channels.get().isEmpty() : !replication.mayHaveChannels()) {
      forget();
      lastAnswer = Long.MAX_VALUE;
      return nowMillis;
    }
    if (channels.isPresent() && replication.logsReplicatedChanges()) {
      look(session, channels.get(), nowMillis);
      awaitSecondLook(session, nowMillis);
    } else {
      forget();
    }
    lastAnswer = knownMillis;
    return knownMillis;
  }

  /** Whether the last answer was a replica's. */
  public boolean isOnReplica() {
    return lastAnswer != Long.MAX_VALUE;
  }

  /** The last answer, which for a primary has no bound. */
  public long lastAnswerMillis() {
    return lastAnswer;
  }

  private void forget() {
    looks.clear();
    knownMillis = 0;
  }

  private void look(SqlSession session, List<Channel> channels, long millis) {
    String now = session.identity() + channels.stream().map(Channel::primary).toList();
    if (!now.equals(servers) || !channels.stream().allMatch(Channel::healthy)) {
      servers = now;
      forget();
    }
    if (channels.isEmpty() || !channels.stream().allMatch(Channel::keepsUp)) {
      looks.clear();
      knownMillis = Math.max(knownMillis, byLag(channels, millis));
      return;
    }
    if (!looks.isEmpty() && millis - latestLookMillis() >= WAIT_EVERY_MILLIS) {
      looks.clear();
    }
    if (looks.isEmpty() || millis - latestLookMillis() >= IN_TRANSIT_MILLIS) {
      looks.add(new Sample(channels, millis));
    }
    while (looks.size() > 1 && looks.get(1).isAppliedBy(channels)) {
      knownMillis = Math.max(knownMillis, looks.remove(0).millis());
    }
  }

  private long latestLookMillis() {
    return looks.get(looks.size() - 1).millis();
  }

  /** A sync may ask only once, and its answer must not be from before it began. */
  private void awaitSecondLook(SqlSession session, long nowMillis) throws SQLException {
    if (looks.size() != 1
        || nowMillis - knownMillis < WAIT_EVERY_MILLIS
        || nowMillis - waitedAtMillis < WAIT_EVERY_MILLIS) {
      return;
    }
    waitedAtMillis = nowMillis;
    long waited = 0;
    while (!looks.isEmpty() && knownMillis < nowMillis && waited < LONGEST_WAIT_MILLIS) {
      long pause = waited == 0 ? IN_TRANSIT_MILLIS : POLL_MILLIS;
      session.execute("DO SLEEP(" + pause / 1000.0 + ")");
      waited += pause;
      look(
          session, new ReplicationStatus(session).channels().orElse(List.of()), nowMillis + waited);
    }
  }

  /** The lag is in whole seconds, and servers also report zero for some work that is not done. */
  private static long byLag(List<Channel> channels, long nowMillis) {
    return channels.stream()
        .mapToLong(
            channel ->
                (channel.keepsUp() && channel.hasApplied(channel.received()))
                        || (channel.healthy() && channel.secondsBehind() > 0)
                    ? nowMillis - (channel.secondsBehind() + 1) * 1000
                    : 0)
        .min()
        .orElse(0);
  }
}
