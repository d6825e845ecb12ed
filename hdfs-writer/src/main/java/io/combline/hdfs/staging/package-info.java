/** Writes and reads the lines of staging files. */
@NullMarked
package io.combline.hdfs.staging;

import org.jspecify.annotations.NullMarked;
