/** Writes and reads the Parquet files of a base. */
@NullMarked
package io.combline.hdfs.parquet;

import org.jspecify.annotations.NullMarked;
