package io.combline.hive.publish;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.combline.core.model.Folder;
import io.combline.hive.catalog.CatalogReader;
import io.combline.hive.catalog.CatalogStatements;
import io.combline.hive.catalog.StoredTableName;
import io.combline.hive.catalog.StoredTableName.Role;
import io.combline.hive.session.HiveErrors;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Drops the tables and partitions of folders that no reader uses. Their files stay. */
record FolderRemoval(CatalogReader catalog) {
  /** Returns Hive's reason if it refuses, in which case some tables or partitions may be left. */
  Optional<String> attempt(List<Folder> folders) {
    try {
      run(folders);
      return Optional.empty();
    } catch (HiveErrors.Refused e) {
      return Optional.of(e.line());
    }
  }

  private void run(List<Folder> folders) {
    CatalogStatements statements = new CatalogStatements(catalog.namespace());
    for (Folder folder : folders) {
      if (folder.kind() == Folder.Kind.VERSION) {
        for (Role role : Role.values()) {
          StoredTableName table = new StoredTableName(folder.tableId(), folder.version(), role);
          dropFrom(table, statements.dropTable(table.name()));
        }
      }
    }
    Map<StoredTableName, List<Long>> partitions =
        folders.stream()
            .filter(folder -> folder.kind() != Folder.Kind.VERSION)
            .collect(groupingBy(StoredTableName::of, mapping(Folder::id, toList())));
    partitions.forEach((table, ids) -> dropFrom(table, statements.dropPartitions(table, ids)));
  }

  private void dropFrom(StoredTableName table, String statement) {
    if (catalog.internalProperties(table.name()).isPresent()) {
      catalog.sessions().execute(statement);
    }
  }
}
