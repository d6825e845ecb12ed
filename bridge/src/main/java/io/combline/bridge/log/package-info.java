/** Runs a connector, and turns its records into whole transactions. */
@NullMarked
package io.combline.bridge.log;

import org.jspecify.annotations.NullMarked;
