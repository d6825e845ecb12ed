/** The stored documents, each read and written by named keys, apart from the model. */
@NullMarked
package io.combline.hdfs.format;

import org.jspecify.annotations.NullMarked;
