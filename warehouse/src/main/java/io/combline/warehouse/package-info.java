/**
 * Applies committed changes to SQL warehouses, in set-based batches. {@link Warehouse} is the entry
 * point, and leads to {@code batch.WarehouseBatch}.
 */
@NullMarked
package io.combline.warehouse;

import org.jspecify.annotations.NullMarked;
