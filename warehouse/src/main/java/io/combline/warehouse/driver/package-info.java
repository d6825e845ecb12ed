/**
 * What differs between the warehouses' JDBC drivers: URLs, login options and the call that loads
 * rows.
 */
@NullMarked
package io.combline.warehouse.driver;

import org.jspecify.annotations.NullMarked;
