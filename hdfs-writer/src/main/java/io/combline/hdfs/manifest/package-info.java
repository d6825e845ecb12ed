/** Writes commits as numbered manifests, and reads the committed states back. */
@NullMarked
package io.combline.hdfs.manifest;

import org.jspecify.annotations.NullMarked;
