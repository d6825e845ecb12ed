/** Chooses the parts that a merge rewrites, whether Hive or Combline itself runs it. */
@NullMarked
package io.combline.hdfs.merge;

import org.jspecify.annotations.NullMarked;
