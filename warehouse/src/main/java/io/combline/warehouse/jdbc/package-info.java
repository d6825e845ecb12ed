/**
 * The connection to a warehouse, and the rule for which failures end a batch and which concern one
 * table.
 */
@NullMarked
package io.combline.warehouse.jdbc;

import org.jspecify.annotations.NullMarked;
