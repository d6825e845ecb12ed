/**
 * A source's storage as the other modules use it. {@code FolderStorage} puts it together from the
 * subpackages.
 */
@NullMarked
package io.combline.hdfs;

import org.jspecify.annotations.NullMarked;
