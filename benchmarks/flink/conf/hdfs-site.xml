<?xml version="1.0" encoding="UTF-8"?>
<!-- Combline's HDFS client has these settings too. They make writing and closing a file faster. -->
<configuration>
  <property>
    <name>dfs.client.block.write.locateFollowingBlock.initial.delay.ms</name>
    <value>4</value>
  </property>
  <property>
    <name>dfs.client.block.write.locateFollowingBlock.retries</name>
    <value>12</value>
  </property>
  <property>
    <name>dfs.client-write-packet-size</name>
    <value>262144</value>
  </property>
</configuration>
