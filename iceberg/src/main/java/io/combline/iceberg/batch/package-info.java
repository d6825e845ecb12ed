/** One batch. {@link IcebergBatch} has the steps in order. */
@NullMarked
package io.combline.iceberg.batch;

import org.jspecify.annotations.NullMarked;
