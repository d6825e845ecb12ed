package io.combline.kudu;

import io.combline.core.ComblineException;
import io.combline.core.model.NameRule;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.Schema;
import org.apache.kudu.client.AlterTableOptions;
import org.apache.kudu.client.CreateTableOptions;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduTable;

/**
 * The tables in Kudu whose names belong to one source. A table's comment says whether Combline has
 * made it.
 */
final class KuduCatalog {
  private static final String COMMENT = "Combline keeps this table from the storage ";
  private static final long ROWS_PER_TABLET = 10_000_000;

  /** By default Kudu allows a new table 60 tablets on each server. */
  private static final int MAX_TABLETS = 60;

  private final KuduConnection kudu;
  private final String owner;
  private final String comment;
  private final Map<String, String> idsByName;
  private final Map<String, String> namesById = new HashMap<>();

  /**
   * @param owner the source's name after the target's prefix
   */
  KuduCatalog(KuduConnection kudu, String owner, String storageUri) throws KuduException {
    this.kudu = kudu;
    this.owner = owner;
    this.comment = COMMENT + storageUri;
    this.idsByName = kudu.tableIds(owner + "_");
    idsByName.forEach((name, id) -> namesById.put(id, name));
  }

  String internalName(String table) {
    return NameRule.internalDatabase(owner) + "." + table;
  }

  Optional<String> nameOf(String id) {
    return Optional.ofNullable(namesById.get(id));
  }

  Optional<String> idOf(String name) {
    return Optional.ofNullable(idsByName.get(name));
  }

  Set<String> ids() {
    return Set.copyOf(namesById.keySet());
  }

  /** Kudu finds tables only by name, so this makes sure that the name has not passed on. */
  KuduTable open(String id) throws KuduException {
    KuduTable table = kudu.client().openTable(nameOf(id).orElseThrow());
    if (!table.getTableId().equals(id)) {
      throw ComblineException.outside(
          "Another process has replaced " + table.getName() + " meanwhile.", null);
    }
    return table;
  }

  boolean isOurs(KuduTable table) {
    return comment.equals(table.getComment());
  }

  /** Throws if a table has the name, and is not this source's. */
  void requireFreeOrOurs(String name) throws KuduException {
    String id = idsByName.get(name);
    if (id == null) {
      return;
    }
    String found = Objects.toString(open(id).getComment(), "");
    if (!found.equals(comment)) {
      throw ComblineException.check(
          found.startsWith(COMMENT)
              ? "%s is fed by a source of the same name from %s.\nRename one of the sources, or give the target a `prefix`."
                  .formatted(name, found.substring(COMMENT.length()))
              : "Kudu has a table %s that Combline did not make.\nRename or drop it, or give the target a `prefix`."
                  .formatted(name));
    }
  }

  KuduTable create(String name, Schema schema, CreateTableOptions options) throws KuduException {
    KuduTable table = kudu.client().createTable(name, schema, options.setComment(comment));
    remember(table.getTableId(), name);
    return open(table.getTableId());
  }

  /** Creates a table that no reader knows yet, with tablets for a number of rows. */
  KuduTable createWorkTable(Schema schema, long rows) throws KuduException {
    List<String> key = schema.getPrimaryKeyColumns().stream().map(ColumnSchema::getName).toList();
    int tablets = (int) Math.min(MAX_TABLETS, 2 + rows / ROWS_PER_TABLET);
    return create(
        newWorkName(),
        schema,
        new CreateTableOptions()
            .addHashPartitions(key, tablets)
            .setRangePartitionColumns(List.of()));
  }

  /** Gives a table a name. A table of this source that has the name steps aside first. */
  void rename(String id, String name) throws KuduException {
    String occupant = idsByName.get(name);
    if (id.equals(occupant)) {
      return;
    }
    requireFreeOrOurs(name);
    if (occupant != null) {
      rename(occupant, newWorkName());
    }
    kudu.client().alterTable(open(id).getName(), new AlterTableOptions().renameTable(name));
    forget(id);
    remember(id, name);
  }

  /**
   * Drops a table if it is this source's. With no time to recall it, its private values go at once.
   */
  void dropIfOurs(String id) throws KuduException {
    KuduTable table = open(id);
    if (isOurs(table)) {
      kudu.client().deleteTable(table.getName(), 0);
      forget(id);
    }
  }

  private String newWorkName() {
    return internalName("work_" + UUID.randomUUID().toString().replace("-", ""));
  }

  private void remember(String id, String name) {
    idsByName.put(name, id);
    namesById.put(id, name);
  }

  private void forget(String id) {
    idsByName.remove(namesById.remove(id));
  }
}
