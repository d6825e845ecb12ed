/** What the kinds of source share. */
@NullMarked
package io.combline.extractor.common;

import org.jspecify.annotations.NullMarked;
