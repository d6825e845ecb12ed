/** One Iceberg table: its columns, its files and its commits. */
@NullMarked
package io.combline.iceberg.table;

import org.jspecify.annotations.NullMarked;
