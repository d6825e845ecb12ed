/** Tracks the tables that are being captured, and gives their changes to a sink. */
@NullMarked
package io.combline.extractor.postgres.follow;

import org.jspecify.annotations.NullMarked;
