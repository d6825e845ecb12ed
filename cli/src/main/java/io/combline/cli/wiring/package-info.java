/** Builds the sources, the storage, Hive, the targets and the pipelines that a config names. */
@NullMarked
package io.combline.cli.wiring;

import org.jspecify.annotations.NullMarked;
