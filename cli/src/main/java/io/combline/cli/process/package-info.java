/**
 * Holds what one command has of its process: the open resources, the background threads and the
 * exit code.
 */
@NullMarked
package io.combline.cli.process;

import org.jspecify.annotations.NullMarked;
