/** Reads the binary log's wire format. */
@NullMarked
package io.combline.extractor.mysql.event;

import org.jspecify.annotations.NullMarked;
