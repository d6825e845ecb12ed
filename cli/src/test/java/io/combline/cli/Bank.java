package io.combline.cli;

import io.combline.sandbox.Database;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;

/**
 * Money that moves between two tables. A ledger without a key notes each move, so a change that is
 * staged twice shows as a row too many.
 */
final class Bank {
  static final String TOTAL = "200000";
  private static final int ACCOUNTS = 100;

  private Bank() {}

  static Schema create(Database server) {
    Schema bank =
        Schema.create(
            server,
            "bank",
            "CREATE TABLE checking (id INT PRIMARY KEY, balance BIGINT NOT NULL)",
            "CREATE TABLE savings (id INT PRIMARY KEY, balance BIGINT NOT NULL)",
            "CREATE TABLE ledger (account INT, amount INT)",
            "INSERT INTO checking SELECT n, 1000 FROM " + Schema.numbers(ACCOUNTS),
            "INSERT INTO savings SELECT n, 1000 FROM " + Schema.numbers(ACCOUNTS));
    if (server.isPostgres()) {
      bank.execute("ALTER TABLE ledger REPLICA IDENTITY FULL");
    }
    return bank;
  }

  static List<String> transfer(Random random) {
    int from = 1 + random.nextInt(ACCOUNTS);
    int amount = 1 + random.nextInt(50);
    return List.of(
        "UPDATE checking SET balance = balance - %d WHERE id = %d".formatted(amount, from),
        "INSERT INTO ledger VALUES (%d, %d)".formatted(from, amount),
        "UPDATE savings SET balance = balance + %d WHERE id = %d"
            .formatted(amount, 1 + random.nextInt(ACCOUNTS)));
  }

  /** Gives the total, and what is in savings, which only grows. */
  static String sumQuery(UnaryOperator<String> copyOf) {
    return ("SELECT sum(balance), sum(saved) FROM (SELECT balance, 0 AS saved FROM %s"
            + " UNION ALL SELECT balance, balance FROM %s) money")
        .formatted(copyOf.apply("checking"), copyOf.apply("savings"));
  }
}
