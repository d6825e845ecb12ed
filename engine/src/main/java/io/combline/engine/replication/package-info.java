/** Drives capture and copies as far as commands need them. */
@NullMarked
package io.combline.engine.replication;

import org.jspecify.annotations.NullMarked;
