/** A Debezium connector as a source. It is an add-on, which has a class loader of its own. */
@NullMarked
package io.combline.bridge;

import org.jspecify.annotations.NullMarked;
