/** Names in Hive, and the statements that make Hive match a committed state. */
@NullMarked
package io.combline.hive;

import org.jspecify.annotations.NullMarked;
