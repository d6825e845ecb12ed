/**
 * Reads table definitions from the catalog, maps their types, and decides which tables are
 * selected.
 */
@NullMarked
package io.combline.extractor.mysql.schema;

import org.jspecify.annotations.NullMarked;
