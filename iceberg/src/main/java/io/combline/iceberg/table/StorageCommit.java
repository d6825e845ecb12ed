package io.combline.iceberg.table;

/**
 * Names one commit of a source's storage.
 *
 * @param identity tells the storage from one that was started anew in the same folder
 * @param attempt tells the commit from one with the same number in a restored storage
 */
public record StorageCommit(String identity, long number, String attempt, long seqno) {}
