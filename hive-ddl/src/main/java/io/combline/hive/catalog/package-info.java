/** The names of a source's objects in Hive, and the statements that declare, drop and list them. */
@NullMarked
package io.combline.hive.catalog;

import org.jspecify.annotations.NullMarked;
