package io.combline.core.model;

/** One layout of a table's files: a staging table and a base table. */
public record SchemaVersion(int number, TableSchema schema) {}
