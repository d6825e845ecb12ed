/** Follows the partitions of a table, and tells which rows each of them holds. */
@NullMarked
package io.combline.extractor.postgres.partition;

import org.jspecify.annotations.NullMarked;
