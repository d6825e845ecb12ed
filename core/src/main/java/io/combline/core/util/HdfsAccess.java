package io.combline.core.util;

import java.util.Map;

/** The settings of Hadoop's client for HDFS that storage and Iceberg's warehouse both need. */
public final class HdfsAccess {
  public static final Map<String, String> OVERRIDES =
      Map.of(
          // Our own retries tell the user why. Hadoop's would be silent for 15 minutes.
          "ipc.client.connect.max.retries", "1",
          "ipc.client.connect.max.retries.on.timeouts", "0",
          // Closing a file often beats the DataNode's report to the NameNode, and would then sleep
          // for 400 ms. The pause doubles each time, so more tries from 4 ms wait as long in all.
          "dfs.client.block.write.locateFollowingBlock.initial.delay.ms", "4",
          "dfs.client.block.write.locateFollowingBlock.retries", "12",
          // These settings send fewer and larger packets than the defaults, in the same memory.
          "dfs.client-write-packet-size", "262144",
          "dfs.client.write.max-packets-in-flight", "20");

  private HdfsAccess() {}
}
