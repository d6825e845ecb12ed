/** Reads tables, types and the publication from PostgreSQL's catalog, and keeps the publication. */
@NullMarked
package io.combline.extractor.postgres.schema;

import org.jspecify.annotations.NullMarked;
