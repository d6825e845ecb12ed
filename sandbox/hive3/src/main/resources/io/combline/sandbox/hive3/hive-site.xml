<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <!-- Whatever decides a query's plan or result keeps Hive's default. -->
  <property><name>hive.server2.thrift.bind.host</name><value>127.0.0.1</value></property>
  <property><name>hive.server2.thrift.port</name><value>${sandbox.port}</value></property>
  <property><name>hive.server2.webui.port</name><value>0</value></property>
  <property><name>hive.driver.parallel.compilation</name><value>true</value></property>
  <property><name>hive.server2.logging.operation.enabled</name><value>false</value></property>
  <property><name>hive.server2.materializedviews.registry.impl</name><value>DUMMY</value></property>
  <property><name>hive.query.results.cache.enabled</name><value>false</value></property>
  <property><name>hive.notification.event.poll.interval</name><value>0s</value></property>
  <property><name>hive.metastore.event.db.notification.api.auth</name><value>false</value></property>
  <property><name>hive.metastore.schema.verification</name><value>false</value></property>
  <property><name>hive.metastore.warehouse.dir</name><value>/warehouse3</value></property>
  <property><name>javax.jdo.option.ConnectionURL</name><value>jdbc:derby:memory:metastore;create=true</value></property>
  <property><name>datanucleus.schema.autoCreateAll</name><value>true</value></property>
  <property><name>hive.support.concurrency</name><value>true</value></property>
  <property><name>hive.zookeeper.quorum</name><value>127.0.0.1:${sandbox.zookeeper}</value></property>
  <property><name>hive.exec.scratchdir</name><value>file://${java.io.tmpdir}/sessions</value></property>
  <property><name>hive.user.install.directory</name><value>file://${java.io.tmpdir}/jars</value></property>
  <property><name>hive.jar.path</name><value>file://${sandbox.jar}</value></property>
  <property><name>tez.counters.max</name><value>10000</value></property>
  <property><name>hive.tez.container.size</name><value>1024</value></property>
  <property><name>hive.tez.cpu.vcores</name><value>1</value></property>
  <property><name>hive.execution.engine</name><value>tez</value></property>
  <property><name>hive.query.lifetime.hooks</name><value>io.combline.sandbox.hive3.Turns</value></property>
</configuration>
