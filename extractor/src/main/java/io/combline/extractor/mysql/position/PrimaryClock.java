package io.combline.extractor.mysql.position;

import io.combline.extractor.mysql.position.ReplicationStatus.Channel;
import io.combline.extractor.mysql.server.SqlSession;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Works out the time through which a replica has all of its primaries' transactions. A replica that
 * keeps up receives a transaction a moment after its commit. So we sample its status, and it is
 * complete through the time of one sample once it has applied all that it had received by the next.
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

  /**
   * The samples, oldest first and at least the transit time apart. The replica was keeping up at
   * each of them.
   */
  private final List<Sample> samples = new ArrayList<>();

  /**
   * Names the replica and its primaries. The samples and the known time hold only for those
   * servers.
   */
  private String servers = "";

  /** If the server had no channels, this has the connection that said so, and its counts then. */
  private List<Object> primaryAsOf = List.of();

  private long askedAtNanos;
  private long knownMillis;
  private long waitedAtMillis;
  private volatile long lastAnswer = Long.MAX_VALUE;

  /** Returns the time through which the server is complete, or zero if that is unknown. */
  public synchronized long completeThroughMillis(SqlSession session, long nowMillis)
      throws SQLException {
    askedAtNanos = System.nanoTime();
    ReplicationStatus replication = new ReplicationStatus(session);
    List<Object> asOf = List.of(session, replication.setUpCounts());
    Optional<List<Channel>> channels =
        asOf.equals(primaryAsOf) ? Optional.of(List.of()) : replication.channels();
    primaryAsOf = channels.filter(List::isEmpty).isPresent() ? asOf : List.of();
    if (channels.isPresent() ? channels.get().isEmpty() : !replication.mayHaveChannels()) {
      forget();
      lastAnswer = Long.MAX_VALUE;
      return nowMillis;
    }
    if (channels.isPresent() && replication.logsReplicatedChanges()) {
      sample(session, channels.get(), nowMillis);
      awaitSecondSample(session, nowMillis);
    } else {
      forget();
    }
    lastAnswer = knownMillis;
    return knownMillis;
  }

  /** Returns {@link #lastAnswerMillis}, and first asks the server if that answer is too old. */
  public synchronized long recentAnswerMillis(SqlSession session, Duration oldest)
      throws SQLException {
    if (System.nanoTime() - askedAtNanos >= oldest.toNanos()) {
      completeThroughMillis(session, System.currentTimeMillis());
    }
    return lastAnswer;
  }

  /** Returns whether the server was a replica when it was last asked. */
  public boolean isOnReplica() {
    return lastAnswer != Long.MAX_VALUE;
  }

  /**
   * Returns the last result of {@link #completeThroughMillis}, or the largest long for a primary.
   */
  public long lastAnswerMillis() {
    return lastAnswer;
  }

  private void forget() {
    samples.clear();
    knownMillis = 0;
  }

  private void sample(SqlSession session, List<Channel> channels, long millis) {
    String now = session.identity() + channels.stream().map(Channel::primary).toList();
    if (!now.equals(servers) || !channels.stream().allMatch(Channel::healthy)) {
      servers = now;
      forget();
    }
    if (channels.isEmpty() || !channels.stream().allMatch(Channel::keepsUp)) {
      samples.clear();
      knownMillis = Math.max(knownMillis, byLag(channels, millis));
      return;
    }
    if (!samples.isEmpty() && millis - latestSampleMillis() >= WAIT_EVERY_MILLIS) {
      samples.clear();
    }
    if (samples.isEmpty() || millis - latestSampleMillis() >= IN_TRANSIT_MILLIS) {
      samples.add(new Sample(channels, millis));
    }
    while (samples.size() > 1 && samples.get(1).isAppliedBy(channels)) {
      knownMillis = Math.max(knownMillis, samples.remove(0).millis());
    }
  }

  private long latestSampleMillis() {
    return samples.get(samples.size() - 1).millis();
  }

  /**
   * Waits for a second sample, because a sync may ask only once and needs a time after its own
   * start.
   */
  private void awaitSecondSample(SqlSession session, long nowMillis) throws SQLException {
    if (samples.size() != 1
        || nowMillis - knownMillis < WAIT_EVERY_MILLIS
        || nowMillis - waitedAtMillis < WAIT_EVERY_MILLIS) {
      return;
    }
    waitedAtMillis = nowMillis;
    long waited = 0;
    while (!samples.isEmpty() && knownMillis < nowMillis && waited < LONGEST_WAIT_MILLIS) {
      long pause = waited == 0 ? IN_TRANSIT_MILLIS : POLL_MILLIS;
      session.execute("DO SLEEP(" + pause / 1000.0 + ")");
      waited += pause;
      sample(
          session, new ReplicationStatus(session).channels().orElse(List.of()), nowMillis + waited);
    }
  }

  /**
   * Estimates the time from the lag that the replica reports. The lag is in whole seconds, and
   * servers also report zero while some work is still to do.
   */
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
