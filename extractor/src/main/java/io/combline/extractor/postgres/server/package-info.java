/** Opens connections to PostgreSQL, and runs SQL and the COPY protocol on them. */
@NullMarked
package io.combline.extractor.postgres.server;

import org.jspecify.annotations.NullMarked;
