/** Holds the config's settings for merges and for Oozie. */
@NullMarked
package io.combline.workflows.settings;

import org.jspecify.annotations.NullMarked;
