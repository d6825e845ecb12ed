/** Serves the metrics, the health check and the status page of {@code run}. */
@NullMarked
package io.combline.cli.monitor;

import org.jspecify.annotations.NullMarked;
