package io.combline.hive.sql;

/**
 * The facts about a HiveServer2 on which statements depend.
 *
 * @param locks whether its lock manager is on
 */
public record HiveServerInfo(int major, boolean locks) {}
