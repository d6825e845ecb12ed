/** The draft of the next committed state, and what each event in a table's life does to it. */
@NullMarked
package io.combline.workflows.state;

import org.jspecify.annotations.NullMarked;
