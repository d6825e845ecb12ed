/** How a source stands, for commands and the monitor. */
@NullMarked
package io.combline.engine.status;

import org.jspecify.annotations.NullMarked;
