/** Tests the settings, privileges and tables that capture needs. */
@NullMarked
package io.combline.extractor.mysql.check;

import org.jspecify.annotations.NullMarked;
