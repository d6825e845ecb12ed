/** Gives commands and the monitor the status of a source. */
@NullMarked
package io.combline.engine.status;

import org.jspecify.annotations.NullMarked;
