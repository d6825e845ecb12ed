/** Takes the committed state to the targets, each at its own pace. */
@NullMarked
package io.combline.workflows.progress;

import org.jspecify.annotations.NullMarked;
