/** Holds the entry point of the {@code combline} command. */
@NullMarked
package io.combline.cli;

import org.jspecify.annotations.NullMarked;
