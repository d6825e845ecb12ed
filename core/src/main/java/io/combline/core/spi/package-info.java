/** The interfaces through which the other modules use each other. */
@NullMarked
package io.combline.core.spi;

import org.jspecify.annotations.NullMarked;
