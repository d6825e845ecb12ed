/** Immutable values: tables, their files, and the committed state of a source. */
@NullMarked
package io.combline.core.model;

import org.jspecify.annotations.NullMarked;
