/** Renders the Oozie application that runs merge scripts, submits it, and asks about its jobs. */
@NullMarked
package io.combline.workflows.oozie;

import org.jspecify.annotations.NullMarked;
