/** Has Hive fold staged lines into the base, from this process or through Oozie. */
@NullMarked
package io.combline.workflows.merge;

import org.jspecify.annotations.NullMarked;
