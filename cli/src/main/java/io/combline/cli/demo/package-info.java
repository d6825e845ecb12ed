/** Implements {@code demo}, which shows the main commands on embedded servers. */
@NullMarked
package io.combline.cli.demo;

import org.jspecify.annotations.NullMarked;
