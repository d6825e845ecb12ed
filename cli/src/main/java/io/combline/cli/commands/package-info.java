/** Implements the commands, with a class for each. */
@NullMarked
package io.combline.cli.commands;

import org.jspecify.annotations.NullMarked;
