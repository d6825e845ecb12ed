/** Changes a warehouse table's columns and key when those of its source have changed. */
@NullMarked
package io.combline.warehouse.migration;

import org.jspecify.annotations.NullMarked;
