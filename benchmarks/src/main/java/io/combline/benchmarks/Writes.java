package io.combline.benchmarks;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;

/** Commits transactions at a steady rate, on a thread of its own. */
final class Writes {
  private Writes() {}

  /**
   * @param statement gives the transaction with that number, from zero
   * @return the {@link System#nanoTime} at which each was sent
   */
  static CompletableFuture<List<Long>> start(
      Sql server, int perSecond, IntPredicate goesOn, IntFunction<String> statement) {
    return inBackground(
        () -> {
          try (Connection connection = server.connect()) {
            return send(connection, perSecond, goesOn, statement);
          }
        });
  }

  /** Does the same on the caller's thread and connection. */
  static List<Long> send(
      Connection connection, int perSecond, IntPredicate goesOn, IntFunction<String> statement)
      throws SQLException, InterruptedException {
    List<Long> sent = new ArrayList<>();
    try (Statement session = connection.createStatement()) {
      long began = System.nanoTime();
      for (int i = 0; goesOn.test(i); i++) {
        TimeUnit.NANOSECONDS.sleep(began + i * 1_000_000_000L / perSecond - System.nanoTime());
        sent.add(System.nanoTime());
        session.execute(statement.apply(i));
      }
    }
    return sent;
  }

  /** Throws if the transactions, which were sent at these times, took longer than they should. */
  static void requireOnTime(List<Long> sent, double seconds) {
    if ((sent.get(sent.size() - 1) - sent.get(0)) / 1e9 > seconds * 1.05) {
      throw new IllegalStateException("The source did not take the writes at their rate");
    }
  }

  static <T> CompletableFuture<T> inBackground(Callable<T> job) {
    CompletableFuture<T> result = new CompletableFuture<>();
    Thread thread =
        new Thread(
            () -> {
              try {
                result.complete(job.call());
              } catch (Exception e) {
                result.completeExceptionally(e);
              }
            });
    thread.setDaemon(true);
    thread.start();
    return result;
  }
}
