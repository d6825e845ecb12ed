/** One batch, from its plan to its commit. {@link WarehouseBatch} has the steps in order. */
@NullMarked
package io.combline.warehouse.batch;

import org.jspecify.annotations.NullMarked;
