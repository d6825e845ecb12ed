/** Applies committed changes to SQL warehouses, in set-based batches. */
@NullMarked
package io.combline.warehouse;

import org.jspecify.annotations.NullMarked;
