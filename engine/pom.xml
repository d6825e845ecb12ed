<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.combline</groupId>
    <artifactId>combline</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>combline-engine</artifactId>
  <description>Capture, copy, commit, delivery, verify and clean-up for one source.</description>

  <dependencies>
    <dependency>
      <groupId>io.combline</groupId>
      <artifactId>combline-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <!-- The simulation runs the real commit protocol on files in memory. -->
    <dependency>
      <groupId>io.combline</groupId>
      <artifactId>combline-hdfs-writer</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
