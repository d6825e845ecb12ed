/**
 * Helpers for writing SQL. The templates are this package's resources, in a folder for each
 * dialect.
 */
@NullMarked
package io.combline.warehouse.sql;

import org.jspecify.annotations.NullMarked;
