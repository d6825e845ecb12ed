package io.combline.warehouse;

import io.combline.core.model.StoredRow;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A table's reduced changes in a temporary table, and the statements that apply them. */
final class Stage {
  private static final List<String> HEADER = List.of("op", "expected", "line", "seqno", "mask");

  private final Destination place;
  private final Session session;
  private final Shape shape;
  private final String stage;
  private final String spared;
  private final Set<Character> ops = new HashSet<>();
  private long lines;

  private Stage(Destination place, Shape shape) {
    this.place = place;
    this.session = place.session();
    this.shape = shape;
    this.stage = place.temporaryTable();
    this.spared = place.temporaryTable();
  }

  static Stage load(Destination place, Shape shape, Reducer changes) {
    Stage stage = new Stage(place, shape);
    stage.load(changes);
    return stage;
  }

  private void load(Reducer changes) {
    run("create-stage", Map.of());
    BulkLoad load =
        new BulkLoad(
            session.dialect(),
            session::load,
            stage,
            HEADER,
            shape.fields().stream().map(Field::staged).toList(),
            shape);
    changes.drain(change -> add(change, load));
    load.flush();
    run("study-stage", Map.of());
  }

  private void add(Change change, BulkLoad load) {
    if (!shape.schema().key().isEmpty()) {
      add(change.row().op(), change.count(), change.row(), load);
    } else if (change.count() > 0) {
      add('D', change.count(), change.row(), load);
    } else {
      for (long copy = change.count(); copy < 0; copy++) {
        add('I', 0, change.row(), load);
      }
    }
  }

  private void add(char op, long expected, StoredRow row, BulkLoad load) {
    ops.add(op);
    StringBuilder header = new StringBuilder();
    header.append(op).append('\t').append(expected).append('\t').append(++lines).append('\t');
    header.append(row.seqno()).append('\t');
    for (boolean set : row.set()) {
      header.append(set ? '1' : '0');
    }
    load.add(header.append('\t').toString(), row.values());
  }

  /**
   * Notes the changes that do not find the table as the source had it, and gives their number.
   *
   * @param name the table's, for people
   */
  long recordConflicts(String table, String name) {
    return shape.schema().key().isEmpty() && !ops.contains('D')
        ? 0
        : run(
            "conflicts",
            Map.of(
                "table",
                table,
                "name",
                name,
                "source",
                place.source(),
                "schema",
                place.quotedSchema()));
  }

  void applyTo(String table) {
    Map<String, String> into = Map.of("table", table);
    boolean keyless = shape.schema().key().isEmpty();
    if (keyless && ops.contains('D')) {
      run("spare", into);
    }
    if (!keyless || ops.contains('D')) {
      run("delete", into);
    }
    run("insert", into);
    if (ops.contains('U') && !shape.outsideKey().isEmpty()) {
      run("update", into);
    }
  }

  private long run(String template, Map<String, String> more) {
    Map<String, Object> variables = new HashMap<>(more);
    variables.putAll(Map.of("shape", shape, "stage", stage, "spared", spared));
    return session.execute(template, variables);
  }
}
