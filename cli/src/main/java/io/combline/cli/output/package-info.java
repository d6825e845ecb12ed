/** Prints results, reports and progress. */
@NullMarked
package io.combline.cli.output;

import org.jspecify.annotations.NullMarked;
