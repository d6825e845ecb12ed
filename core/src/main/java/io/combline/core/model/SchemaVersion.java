package io.combline.core.model;

/** One form of a table's stored columns. In Hive, each has a staging table and a base table. */
public record SchemaVersion(int number, TableSchema schema, StorageLayout layout) {
  /** Makes a version with the plain layout. */
  public SchemaVersion(int number, TableSchema schema) {
    this(number, schema, StorageLayout.PLAIN);
  }

  /** Returns this version with an encoding, as far as its columns need that. */
  public SchemaVersion withTimes(TimeEncoding times) {
    return new SchemaVersion(number, schema, layout.withTimes(times.narrowedTo(schema)));
  }

  /** Returns this version with a schema for which its files are still right. */
  public SchemaVersion withSchema(TableSchema changed) {
    return new SchemaVersion(number, changed, layout);
  }
}
