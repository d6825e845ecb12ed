package io.combline.extractor.postgres.follow;

import io.combline.core.model.Column;
import io.combline.extractor.postgres.ddl.SchemaDiff;
import io.combline.extractor.postgres.schema.EnumLabels;
import io.combline.extractor.postgres.schema.PgTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Checks the logged values of an enum that has new labels. The log has a label as it was spelled at
 * the time, and the catalog does not show whether a new one was renamed before the poll.
 *
 * @param column the column's index in the schema
 * @param added the catalog rows of the new labels
 */
record LabelCheck(int column, EnumLabels labels, Set<String> added) {
  private static final Pattern ELEMENT =
      Pattern.compile("\"((?:[^\"\\\\]|\\\\.)*+)\"|[^{},\"]+", Pattern.DOTALL);

  /** Returns the checks that some columns of a table need. */
  static List<LabelCheck> of(List<Column> columns, PgTable table) {
    List<LabelCheck> checks = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      String added = columns.get(i).attributes().get(SchemaDiff.NEW_LABELS);
      if (added == null) {
        continue;
      }
      for (PgTable.Attribute now : table.attributes()) {
        if (now.number() == columns.get(i).id()) {
          checks.add(
              new LabelCheck(i, now.type().labels(), Set.copyOf(List.of(added.split(" ", -1)))));
        }
      }
    }
    return checks;
  }

  /** Returns whether the server would still print a value as this transaction logged it. */
  boolean accepts(String value, int xid) {
    if (!labels.array()) {
      return acceptsLabel(value, xid);
    }
    Matcher element = ELEMENT.matcher(value.substring(value.indexOf('{')));
    while (element.find()) {
      String quoted = element.group(1);
      String label = quoted == null ? element.group() : quoted.replaceAll("(?s)\\\\(.)", "$1");
      if (!element.group().equals("NULL") && !acceptsLabel(label, xid)) {
        return false;
      }
    }
    return true;
  }

  /**
   * A transaction that is older than a label's row may have meant another that had its spelling.
   */
  private boolean acceptsLabel(String label, int xid) {
    String row = labels.rows().get(label);
    if (row == null) {
      return false;
    }
    int later = xid - Integer.parseUnsignedInt(row.substring(row.indexOf(':') + 1));
    // An added label cannot be used in its own transaction, but those of a new type can.
    return added.contains(row) ? later > 0 : (later >= 0 || !added.contains(SchemaDiff.ALL_LABELS));
  }
}
