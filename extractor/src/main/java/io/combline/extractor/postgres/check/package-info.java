/** Tests the settings, privileges and tables that capture needs. */
@NullMarked
package io.combline.extractor.postgres.check;

import org.jspecify.annotations.NullMarked;
