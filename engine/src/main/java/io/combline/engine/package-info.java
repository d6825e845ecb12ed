/**
 * The engine: elects a source's owner, and runs its jobs. It knows storage and Hive only as
 * interfaces.
 */
@NullMarked
package io.combline.engine;

import org.jspecify.annotations.NullMarked;
