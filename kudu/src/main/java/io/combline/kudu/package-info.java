/** Kudu as a target. {@link KuduTarget} is the way in. */
@NullMarked
package io.combline.kudu;

import org.jspecify.annotations.NullMarked;
