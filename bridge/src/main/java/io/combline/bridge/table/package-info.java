/** Reads the catalog and the tables over JDBC. */
@NullMarked
package io.combline.bridge.table;

import org.jspecify.annotations.NullMarked;
