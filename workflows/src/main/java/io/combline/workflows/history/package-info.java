/**
 * Compacts, trims and purges the tables' histories, and finds the tables that they can show at a
 * past seqno.
 */
@NullMarked
package io.combline.workflows.history;

import org.jspecify.annotations.NullMarked;
