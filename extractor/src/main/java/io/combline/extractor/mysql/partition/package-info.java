/** Works out which rows are in which RANGE or LIST partition of a table. */
@NullMarked
package io.combline.extractor.mysql.partition;

import org.jspecify.annotations.NullMarked;
