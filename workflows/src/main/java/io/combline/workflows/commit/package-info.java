/** Seals the draft into commits, and publishes them to Hive. */
@NullMarked
package io.combline.workflows.commit;

import org.jspecify.annotations.NullMarked;
