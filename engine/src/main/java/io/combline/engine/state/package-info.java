/** The pending commit, and what each event does to it. */
@NullMarked
package io.combline.engine.state;

import org.jspecify.annotations.NullMarked;
