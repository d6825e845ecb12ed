/** Reads the write-ahead log through a replication slot. */
@NullMarked
package io.combline.extractor.postgres.log;

import org.jspecify.annotations.NullMarked;
