/** Holds the pending commit, and applies each event of a table's life to it. */
@NullMarked
package io.combline.engine.state;

import org.jspecify.annotations.NullMarked;
