/** Leaves out or hashes private columns before anything is stored. */
@NullMarked
package io.combline.engine.privacy;

import org.jspecify.annotations.NullMarked;
