/** Parses the messages of pgoutput, PostgreSQL's logical decoding plug-in. */
@NullMarked
package io.combline.extractor.postgres.event;

import org.jspecify.annotations.NullMarked;
