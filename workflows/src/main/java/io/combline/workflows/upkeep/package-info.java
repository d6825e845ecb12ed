/** Keeps storage from growing: retires staged lines, and deletes what nobody reads. */
@NullMarked
package io.combline.workflows.upkeep;

import org.jspecify.annotations.NullMarked;
