/** Reads the source's log into the pending commit. */
@NullMarked
package io.combline.engine.capture;

import org.jspecify.annotations.NullMarked;
