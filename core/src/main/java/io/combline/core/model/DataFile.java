package io.combline.core.model;

/**
 * A staging or Parquet file as it was committed, so that a reader can tell whether it is intact.
 *
 * @param name within its segment's or part's folder
 * @param checksum the CRC-32C of all its bytes
 * @param rows for a staging file, its lines
 */
public record DataFile(String name, long bytes, int checksum, long rows) {}
