package io.combline.hive;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.combline.core.Folder;
import io.combline.hive.StoredTable.Role;
import java.util.List;
import java.util.Map;

/** Drops the tables and partitions of folders that no reader uses. Their files stay. */
record FolderRemoval(Catalog catalog) {
  void run(List<Folder> folders) {
    Statements statements = new Statements(catalog.namespace());
    for (Folder folder : folders) {
      if (folder.kind() == Folder.Kind.VERSION) {
        for (Role role : Role.values()) {
          StoredTable table = new StoredTable(folder.tableId(), folder.version(), role);
          dropFrom(table, statements.dropTable(table.name()));
        }
      }
    }
    Map<StoredTable, List<Long>> partitions =
        folders.stream()
            .filter(folder -> folder.kind() != Folder.Kind.VERSION)
            .collect(groupingBy(StoredTable::of, mapping(Folder::id, toList())));
    partitions.forEach((table, ids) -> dropFrom(table, statements.dropPartitions(table, ids)));
  }

  private void dropFrom(StoredTable table, String statement) {
    if (catalog.internalProperties(table.name()).isPresent()) {
      catalog.sessions().execute(statement);
    }
  }
}
