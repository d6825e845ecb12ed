/** Compares the source with each of its copies. */
@NullMarked
package io.combline.engine.verify;

import org.jspecify.annotations.NullMarked;
