/** Has Hive merge tables and compact histories, on a timer or through Oozie. */
@NullMarked
package io.combline.workflows;

import org.jspecify.annotations.NullMarked;
