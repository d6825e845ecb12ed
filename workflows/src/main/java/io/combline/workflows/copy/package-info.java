/** Copies tables from the source, at first and whenever the log falls short. */
@NullMarked
package io.combline.workflows.copy;

import org.jspecify.annotations.NullMarked;
