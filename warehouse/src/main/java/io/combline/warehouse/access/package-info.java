/**
 * Keeps grants, row security and policies in force while tables are loaded, copied, renamed and
 * dropped.
 */
@NullMarked
package io.combline.warehouse.access;

import org.jspecify.annotations.NullMarked;
