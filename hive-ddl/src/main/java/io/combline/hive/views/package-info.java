/** Works out from a committed state which views Hive should have. Nothing here talks to Hive. */
@NullMarked
package io.combline.hive.views;

import org.jspecify.annotations.NullMarked;
