/** Makes Hive's views match a committed state, in an order that never shows a reader wrong rows. */
@NullMarked
package io.combline.hive.publish;

import org.jspecify.annotations.NullMarked;
