/** Reads a source's log into the draft, as far as a command needs. */
@NullMarked
package io.combline.workflows.capture;

import org.jspecify.annotations.NullMarked;
