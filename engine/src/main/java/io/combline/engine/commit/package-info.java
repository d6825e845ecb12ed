/** Writes each commit to storage, and then publishes it to the views. */
@NullMarked
package io.combline.engine.commit;

import org.jspecify.annotations.NullMarked;
