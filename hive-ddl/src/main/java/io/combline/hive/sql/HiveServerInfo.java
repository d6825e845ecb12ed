package io.combline.hive.sql;

/**
 * What statements must know of a HiveServer2.
 *
 * @param locks whether it has a lock manager on
 */
public record HiveServerInfo(int major, boolean locks) {}
