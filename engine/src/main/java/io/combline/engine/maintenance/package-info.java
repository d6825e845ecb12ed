/** Commits merges, looks for damaged files, and deletes what nobody reads. */
@NullMarked
package io.combline.engine.maintenance;

import org.jspecify.annotations.NullMarked;
