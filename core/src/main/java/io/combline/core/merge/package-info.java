/** What merges need whether Hive or Combline itself runs them. */
@NullMarked
package io.combline.core.merge;

import org.jspecify.annotations.NullMarked;
