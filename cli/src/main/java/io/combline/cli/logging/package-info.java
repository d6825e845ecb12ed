/** Chooses what the log shows, and writes it as JSON on request. */
@NullMarked
package io.combline.cli.logging;

import org.jspecify.annotations.NullMarked;
