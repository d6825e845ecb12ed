/** The connection to a catalog, and the file system beneath it. */
@NullMarked
package io.combline.iceberg.catalog;

import org.jspecify.annotations.NullMarked;
