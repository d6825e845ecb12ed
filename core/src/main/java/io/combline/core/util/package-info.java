/** Small tools that several modules share. */
@NullMarked
package io.combline.core.util;

import org.jspecify.annotations.NullMarked;
