/** Immutable values that describe a warehouse's tables, their names and their privileges. */
@NullMarked
package io.combline.warehouse.model;

import org.jspecify.annotations.NullMarked;
