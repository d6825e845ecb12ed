/** Reads a table's existing rows, in chunks or in one snapshot. */
@NullMarked
package io.combline.extractor.postgres.copy;

import org.jspecify.annotations.NullMarked;
