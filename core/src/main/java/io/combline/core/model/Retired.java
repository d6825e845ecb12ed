package io.combline.core.model;

/**
 * A folder that the state no longer lists. It is kept for the queries that may still read it.
 *
 * @param commit the first commit without it
 * @param unreadSinceMillis when the views were seen to be at or past that commit, which starts the
 *     grace period; zero until then
 */
public record Retired(Folder folder, long commit, long unreadSinceMillis) {}
