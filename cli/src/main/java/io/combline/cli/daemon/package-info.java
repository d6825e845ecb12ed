/** Keeps the pipelines of {@code run} running, and applies edits of the config to them. */
@NullMarked
package io.combline.cli.daemon;

import org.jspecify.annotations.NullMarked;
