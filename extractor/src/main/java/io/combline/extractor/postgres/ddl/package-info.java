/** Decides whether a table's copy is still right after its definition has changed. */
@NullMarked
package io.combline.extractor.postgres.ddl;

import org.jspecify.annotations.NullMarked;
