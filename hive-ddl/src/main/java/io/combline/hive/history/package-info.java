/** The statements that compact a table's history, and the views that show it as of one seqno. */
@NullMarked
package io.combline.hive.history;

import org.jspecify.annotations.NullMarked;
