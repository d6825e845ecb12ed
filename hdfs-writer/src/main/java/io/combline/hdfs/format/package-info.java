/**
 * Reads and writes the stored documents by named keys, apart from the model.
 *
 * <p>Some keys differ from the model's names, since format 1 has them: {@code alias} is a published
 * name, {@code content} a file set, {@code lineage} a table's former names, {@code looks} a
 * history's epochs, {@code feeds} its uncompacted changes, and {@code fences} a merge's split
 * points.
 */
@NullMarked
package io.combline.hdfs.format;

import org.jspecify.annotations.NullMarked;
