/** Connections to HiveServer2, their results and their errors. */
@NullMarked
package io.combline.hive.session;

import org.jspecify.annotations.NullMarked;
