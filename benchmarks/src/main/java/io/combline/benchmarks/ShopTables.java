package io.combline.benchmarks;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** A shop's tables in MySQL, as a Laravel application would make them, and its transactions. */
record ShopTables(Origin origin, long users) {
  static final String SCHEMA = "shop";

  /** Each transaction has a user of its own, so that it always finds its rows. */
  private static final int USERS_PER_TRANSACTION = 5;

  private static final String CREATED = "'2024-01-01' + INTERVAL n SECOND";

  /** A foreign key. The column of the parent is its id. */
  private record Reference(String table, String column, String parent, String onDelete) {}

  private static final List<Reference> REFERENCES =
      List.of(
          new Reference("addresses", "user_id", "users", "CASCADE"),
          new Reference("tokens", "user_id", "users", "CASCADE"),
          new Reference("orders", "user_id", "users", "CASCADE"),
          new Reference("orders", "address_id", "addresses", "SET NULL"),
          new Reference("items", "order_id", "orders", "CASCADE"));

  /** Gives each user an address, two tokens, and three orders of five items. */
  void create() throws SQLException {
    origin.recreate(SCHEMA);
    String user = "1 + n * 7919 % " + users;
    table(
        "users",
        "name varchar(255) NOT NULL, email varchar(255) NOT NULL",
        "concat('User ', n), concat('user', n, '@example.com')",
        users);
    table(
        "addresses",
        "user_id bigint unsigned NOT NULL, street varchar(255) NOT NULL",
        "n, concat(n, ' High Street')",
        users);
    table(
        "tokens",
        "user_id bigint unsigned NOT NULL, token varchar(64) NOT NULL",
        user + ", SHA2(n, 256)",
        2 * users);
    table(
        "orders",
        "user_id bigint unsigned NOT NULL, address_id bigint unsigned, status varchar(20) NOT NULL",
        user + ", " + user + ", 'paid'",
        3 * users);
    table(
        "items",
        "order_id bigint unsigned NOT NULL, sku varchar(32) NOT NULL, price decimal(8,2) NOT NULL",
        "(n + 4) DIV 5, concat('SKU-', n % 9973), n % 9973 / 100",
        15 * users);
    for (Reference key : REFERENCES) {
      origin
          .sql()
          .execute(
              "USE " + SCHEMA,
              "SET foreign_key_checks = 0",
              "ALTER TABLE %s ADD FOREIGN KEY (%s) REFERENCES %s (id) ON DELETE %s"
                  .formatted(key.table(), key.column(), key.parent(), key.onDelete()));
    }
  }

  private void table(String name, String columns, String values, long rows) throws SQLException {
    String table = SCHEMA + "." + name;
    origin
        .sql()
        .execute(
            ("CREATE TABLE %s (id bigint unsigned AUTO_INCREMENT PRIMARY KEY, %s,"
                    + " created_at timestamp NULL, updated_at timestamp NULL) COLLATE utf8mb4_unicode_ci")
                .formatted(table, columns));
    origin.fill(table, "n, " + values + ", " + CREATED + ", " + CREATED, rows);
  }

  /** Opens a connection that takes a whole transaction as one statement. */
  Connection connect() throws SQLException {
    Connection connection =
        new Sql(origin.sql().url() + "&allowMultiQueries=true", origin.server().user()).connect();
    connection.setCatalog(SCHEMA);
    return connection;
  }

  /** Of each twenty, four place an order, twelve change one row, and four delete with a cascade. */
  static String transaction(int number) {
    int user = 1 + number * USERS_PER_TRANSACTION;
    int kind = number % 20;
    String statements =
        switch (kind) {
          case 0, 4, 8, 12 ->
              "INSERT INTO orders VALUES (NULL, %1$d, %1$d, 'new', now(), now());".formatted(user)
                  + " INSERT INTO items SELECT NULL, last_insert_id(), concat('SKU-', i), i, now(), now()"
                  + " FROM helper.numbers WHERE i <= 3";
          case 1, 5, 9, 13 ->
              "INSERT INTO tokens VALUES (NULL, %1$d, SHA2(%1$d, 256), now(), now())"
                  .formatted(user);
          case 16 -> "DELETE FROM orders WHERE user_id = %d ORDER BY id LIMIT 1".formatted(user);
          // This user has just placed an order, whose rows are most likely still in the open block.
          case 17 -> "DELETE FROM users WHERE id = " + (user - kind * USERS_PER_TRANSACTION);
          case 18 -> "DELETE FROM addresses WHERE id = " + user;
          case 19 -> "DELETE FROM users WHERE id = " + user;
          default ->
              "UPDATE orders SET status = 'shipped', updated_at = now() WHERE user_id = %d ORDER BY id LIMIT 1"
                  .formatted(user);
        };
    return "BEGIN; " + statements + "; COMMIT";
  }

  /** Returns a query with a row for each foreign key, which counts the rows without a parent. */
  static String orphansQuery(String database) {
    return REFERENCES.stream()
        .map(
            key ->
                "SELECT count(*) FROM %1$s.%2$s c LEFT JOIN %1$s.%4$s p ON c.%3$s = p.id WHERE c.%3$s IS NOT NULL AND p.id IS NULL"
                    .formatted(database, key.table(), key.column(), key.parent()))
        .collect(joining(" UNION ALL "));
  }

  /** Throws unless the views have the same rows with the same parents as the tables. */
  void requireEqual(Sql hive, String database) throws SQLException {
    require(hive, database, "users", "email");
    for (Reference key : REFERENCES) {
      require(hive, database, key.table(), "coalesce(" + key.column() + ", 0)");
    }
  }

  private void require(Sql hive, String database, String table, String value) throws SQLException {
    String text = "concat(id, '|', " + value + ")";
    Fingerprint.read(hive, text, database + "." + table)
        .require(Fingerprint.read(origin.sql(), text, SCHEMA + "." + table), "Combline");
  }
}
