/**
 * Reads storage as typed rows: a table's net changes between two commits, its rows at a commit, and
 * its rows by key. Start at {@link io.combline.changes.StoredSource}.
 */
@NullMarked
package io.combline.changes;

import org.jspecify.annotations.NullMarked;
