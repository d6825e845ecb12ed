/**
 * A source's owner, and what its jobs share. Each job has a package below. {@link Pipeline} is the
 * way in.
 */
@NullMarked
package io.combline.workflows;

import org.jspecify.annotations.NullMarked;
