/** Takes the committed state to the targets, each at its own pace. */
@NullMarked
package io.combline.workflows.delivery;

import org.jspecify.annotations.NullMarked;
