/** A table's rows as they go into files for users: the change feed's, and a script's batches. */
@NullMarked
package io.combline.changes.output;

import org.jspecify.annotations.NullMarked;
