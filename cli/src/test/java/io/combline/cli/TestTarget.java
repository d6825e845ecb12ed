package io.combline.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.Closeable;
import java.util.List;

/**
 * A target of any kind on a real server, as {@link AbstractTargetIT} needs it. It is read with none
 * of Combline's code. A table is named as {@code <source>_<schema>.<table>}.
 */
interface TestTarget {
  /** Reads the two sums of {@link Bank#sumQuery} again and again, each time as of one batch. */
  interface BankReader extends Closeable {
    List<String> sums() throws Exception;
  }

  /** Returns its name under {@code targets} in the config. */
  String name();

  /** Returns its keys in the config, as the inside of a YAML flow map. */
  String keys();

  /** A script gets a table anew after a schema change, and {@code verify} cannot read it. */
  default boolean isScript() {
    return false;
  }

  /** Whether it follows any change of columns without reading storage's base again. */
  default boolean rewritesItsOwnRows() {
    return !isScript();
  }

  /** Returns the server's own port, to which a {@link Relay} can lead. */
  int serverPort();

  /** Returns the same target, which Combline reaches through the relay. */
  TestTarget through(Relay relay);

  /** Whether a client that sends this has read the target's position, and has not yet moved it. */
  boolean isInMidBatch(String sent);

  /** Returns the values of one column as text, in any order. */
  List<String> column(String table, String column);

  BankReader readBank(String schema) throws Exception;

  /** Returns something that changes when a table is replaced, and not when it is altered. */
  String identityOf(String table);

  /** Returns the conflicts that it has recorded in a schema. */
  List<List<String>> conflicts(String schema);

  /** Returns a source's live tables, spelled as {@code status} spells them. */
  List<String> tables(String source);

  /** Asserts that each table has exactly the columns and rows of its source. */
  void assertEqual(List<Copies.Pair> pairs);

  /** Returns what {@code status} says of it, for each source. */
  default List<JsonNode> status(Project project) {
    return project
        .status()
        .get("targets")
        .valueStream()
        .filter(one -> one.get("target").asText().equals(name()))
        .toList();
  }
}
