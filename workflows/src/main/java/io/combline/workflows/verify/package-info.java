/** Compares the views and the targets' tables with their source, while it takes writes. */
@NullMarked
package io.combline.workflows.verify;

import org.jspecify.annotations.NullMarked;
