package io.combline.core.model;

/**
 * A folder that is out of force, kept for the queries that still read it.
 *
 * @param commit the first commit without it
 * @param unreadSinceMillis when Hive was seen to be at or past that commit; zero until then
 */
public record Retired(Folder folder, long commit, long unreadSinceMillis) {}
