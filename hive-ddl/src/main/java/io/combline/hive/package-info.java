/** The work in Hive beside publishing: merge scripts, views over shards, and the server's check. */
@NullMarked
package io.combline.hive;

import org.jspecify.annotations.NullMarked;
