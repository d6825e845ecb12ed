/** Provides threads, time and retries. A test can replace the first two. */
@NullMarked
package io.combline.engine.task;

import org.jspecify.annotations.NullMarked;
