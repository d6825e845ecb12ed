/** A user's own load script as a target. {@link ScriptTarget} is the place to start. */
@NullMarked
package io.combline.script;

import org.jspecify.annotations.NullMarked;
