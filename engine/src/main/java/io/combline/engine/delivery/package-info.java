/** Hands committed states to the targets. */
@NullMarked
package io.combline.engine.delivery;

import org.jspecify.annotations.NullMarked;
