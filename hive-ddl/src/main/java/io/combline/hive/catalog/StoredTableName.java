package io.combline.hive.catalog;

import io.combline.core.model.Folder;

/**
 * Names a stored table, which is the staging table or the base table of one version. These are
 * external tables in the source's internal database.
 *
 * @param tableId the id of a table or of a history, which are numbered together
 */
public record StoredTableName(long tableId, int version, Role role) {
  public enum Role {
    STAGING,
    BASE
  }

  /** Returns the table that has a part or a segment as a partition. */
  public static StoredTableName of(Folder partition) {
    Role role = partition.kind() == Folder.Kind.PART ? Role.BASE : Role.STAGING;
    return new StoredTableName(partition.tableId(), partition.version(), role);
  }

  public String name() {
    return "t" + tableId + "_v" + version + (role == Role.BASE ? "_base" : "_staging");
  }

  public String partitionColumn() {
    return role == Role.BASE ? "part" : "segment";
  }

  public String path() {
    Folder folder = Folder.version(tableId, version);
    return role == Role.BASE ? folder.basePath() : folder.stagingPath();
  }
}
