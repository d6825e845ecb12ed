/** Keeps every change of the tables that ask for it, and shows them as they stood. */
@NullMarked
package io.combline.workflows.history;

import org.jspecify.annotations.NullMarked;
