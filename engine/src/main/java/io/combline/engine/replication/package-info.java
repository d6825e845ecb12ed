/** Decides how far the log is read and when tables are copied, and repairs single rows. */
@NullMarked
package io.combline.engine.replication;

import org.jspecify.annotations.NullMarked;
