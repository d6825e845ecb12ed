package io.combline.core.model;

/** One layout of a table's stored columns. In Hive, each has a staging table and a base table. */
public record SchemaVersion(int number, TableSchema schema) {}
