/**
 * Derives the changes that a source makes without logging them: the cascades of foreign keys, and
 * the rows of a dropped partition. It finds the rows in the copy, and stages their changes as
 * ordinary lines of the same transaction. Only the owner's thread uses this package.
 */
@NullMarked
package io.combline.engine.cascade;

import org.jspecify.annotations.NullMarked;
