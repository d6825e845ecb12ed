package io.combline.benchmarks;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/**
 * A MySQL schema with a table of parents and a table {@code t}, whose column {@code k} has a
 * parent's id. Both have the columns id, k and c.
 *
 * @param width the length of the text in {@code c}
 */
record ParentAndChild(Origin origin, String schema, long parents, int width) {
  /** A prime, so that its multiples reach every parent, in no useful order. */
  private static final long STRIDE = 2_654_435_761L;

  /** Makes the tables and fills them, so that a parent's children lie far apart. */
  void create(long children, boolean cascades) throws SQLException {
    origin.recreate(schema);
    String create = "CREATE TABLE %s (id int PRIMARY KEY, k int NOT NULL, c varchar(120) NOT NULL)";
    origin.sql().execute(create.formatted(parent()), create.formatted(child()));
    origin.fill(parent(), "n, n, " + text(), parents);
    origin.fill(child(), "n, " + parentNumber("n") + ", " + text(), children);
    // An index is built faster by one sort than row by row.
    origin
        .sql()
        .execute(
            "SET foreign_key_checks = 0",
            "ALTER TABLE " + child() + " ADD KEY (k)",
            cascades
                ? "ALTER TABLE %s ADD FOREIGN KEY (k) REFERENCES %s (id) ON DELETE CASCADE"
                    .formatted(child(), parent())
                : "DO 0",
            "ANALYZE TABLE " + parent() + ", " + child());
  }

  String parent() {
    return schema + ".parent";
  }

  String child() {
    return schema + ".t";
  }

  /** Returns an expression for the id of the parent at that place in a fixed, scattered order. */
  String parentNumber(String place) {
    return "(1 + (%s) * %d %% %d)".formatted(place, STRIDE, parents);
  }

  /** Returns an expression for the text of the row with the number {@code n}. */
  String text() {
    return "left(SHA2(n, 512), " + width + ")";
  }

  /** Throws unless the views equal the tables, and got there without a second copy. */
  void requireFollowed(Rig rig, BenchmarkProject project) throws IOException, SQLException {
    if (project.tablesCopiedAgain() > 0) {
      throw new IllegalStateException("Combline copied a table of " + schema + " again");
    }
    for (String table : List.of(parent(), child())) {
      Fingerprint.of(rig.hive(), project.source(0) + "_" + table)
          .require(Fingerprint.of(origin, table), "Combline");
    }
  }
}
