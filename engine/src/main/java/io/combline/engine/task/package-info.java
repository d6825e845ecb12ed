/** Threads, time and retries, which a test can replace. */
@NullMarked
package io.combline.engine.task;

import org.jspecify.annotations.NullMarked;
