/**
 * A warehouse's schemas and tables as one batch sees them. These classes keep each table and its
 * record in step.
 */
@NullMarked
package io.combline.warehouse.table;

import org.jspecify.annotations.NullMarked;
