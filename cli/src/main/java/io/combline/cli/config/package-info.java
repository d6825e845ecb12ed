/** Reads and validates the config file. */
@NullMarked
package io.combline.cli.config;

import org.jspecify.annotations.NullMarked;
