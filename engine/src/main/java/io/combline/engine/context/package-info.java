/** Holds the source, storage and settings that the engine is given for one source. */
@NullMarked
package io.combline.engine.context;

import org.jspecify.annotations.NullMarked;
