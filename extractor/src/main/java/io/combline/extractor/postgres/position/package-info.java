/** Positions in the write-ahead log, and the replication slot that keeps that log. */
@NullMarked
package io.combline.extractor.postgres.position;

import org.jspecify.annotations.NullMarked;
