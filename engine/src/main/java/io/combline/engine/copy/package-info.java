/** Copies whole tables while the log is read. */
@NullMarked
package io.combline.engine.copy;

import org.jspecify.annotations.NullMarked;
