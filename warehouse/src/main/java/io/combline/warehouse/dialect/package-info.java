/**
 * The SQL of each warehouse. {@link WarehouseDialect} lists what a dialect must say, and each
 * warehouse has one class that says it.
 */
@NullMarked
package io.combline.warehouse.dialect;

import org.jspecify.annotations.NullMarked;
