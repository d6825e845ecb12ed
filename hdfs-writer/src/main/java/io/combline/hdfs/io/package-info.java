/** The file interface that the rest of the module uses, and its implementation on Hadoop. */
@NullMarked
package io.combline.hdfs.io;

import org.jspecify.annotations.NullMarked;
