/** Opens committed data files, and checks each against its length and checksum. */
@NullMarked
package io.combline.hdfs.data;

import org.jspecify.annotations.NullMarked;
