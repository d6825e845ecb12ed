/** Tracks the tables whose changes are taken from the log, as of the reader's position. */
@NullMarked
package io.combline.extractor.mysql.follow;

import org.jspecify.annotations.NullMarked;
