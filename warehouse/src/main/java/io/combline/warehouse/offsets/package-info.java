/**
 * What Combline records in the warehouse itself: how far a source has been applied, and what each
 * table holds.
 */
@NullMarked
package io.combline.warehouse.offsets;

import org.jspecify.annotations.NullMarked;
