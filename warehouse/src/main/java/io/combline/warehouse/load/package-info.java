/** Reads a table's rows and changes from storage, and bulk-loads them into the warehouse. */
@NullMarked
package io.combline.warehouse.load;

import org.jspecify.annotations.NullMarked;
