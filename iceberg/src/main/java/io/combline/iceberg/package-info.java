/** Iceberg tables as a target. {@link IcebergTarget} is the way in. */
@NullMarked
package io.combline.iceberg;

import org.jspecify.annotations.NullMarked;
