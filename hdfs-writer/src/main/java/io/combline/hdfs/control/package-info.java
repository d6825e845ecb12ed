/**
 * The small files through which processes coordinate: the lease, requests, marks and merge queues.
 */
@NullMarked
package io.combline.hdfs.control;

import org.jspecify.annotations.NullMarked;
