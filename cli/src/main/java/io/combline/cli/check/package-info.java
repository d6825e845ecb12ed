/**
 * Tests the prerequisites, for {@code check} and for the commands that start with the same tests.
 */
@NullMarked
package io.combline.cli.check;

import org.jspecify.annotations.NullMarked;
