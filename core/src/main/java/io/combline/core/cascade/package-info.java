/**
 * Describes the cascades of foreign keys, which MySQL does not log. The extractor knows the keys
 * and sees a parent's row change. The engine finds the children's rows in the copy, and changes
 * them.
 */
@NullMarked
package io.combline.core.cascade;

import org.jspecify.annotations.NullMarked;
