/** Decodes values from PostgreSQL's text format. */
@NullMarked
package io.combline.extractor.postgres.value;

import org.jspecify.annotations.NullMarked;
