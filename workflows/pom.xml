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

  <artifactId>combline-workflows</artifactId>
  <description>Merges and history jobs in Hive, and their Oozie definitions.</description>

  <dependencies>
    <dependency>
      <groupId>io.combline</groupId>
      <artifactId>combline-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.combline</groupId>
      <artifactId>combline-hdfs-writer</artifactId>
    </dependency>
    <dependency>
      <groupId>io.combline</groupId>
      <artifactId>combline-hive-ddl</artifactId>
    </dependency>
    <!-- It asks for Hadoop 2 and jars that are not on Central, and needs only the next two. -->
    <dependency>
      <groupId>org.apache.oozie</groupId>
      <artifactId>oozie-client</artifactId>
      <version>${oozie.version}</version>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>com.googlecode.json-simple</groupId>
      <artifactId>json-simple</artifactId>
      <version>1.1.1</version>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
      <version>27.0-jre</version>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
