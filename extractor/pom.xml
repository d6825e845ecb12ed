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

  <artifactId>combline-extractor</artifactId>
  <description>Reads a source's catalog, rows and log.</description>

  <dependencies>
    <dependency>
      <groupId>io.combline</groupId>
      <artifactId>combline-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.mariadb.jdbc</groupId>
      <artifactId>mariadb-java-client</artifactId>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
    </dependency>
    <dependency>
      <groupId>org.checkerframework</groupId>
      <artifactId>checker-qual</artifactId>
    </dependency>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>mysql-binlog-connector-java</artifactId>
      <version>0.42.1</version>
    </dependency>
    <dependency>
      <groupId>com.github.luben</groupId>
      <artifactId>zstd-jni</artifactId>
      <version>1.5.7-25</version>
    </dependency>
    <!-- Only its generated grammar is used, which needs nothing but ANTLR. -->
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-ddl-parser</artifactId>
      <version>3.7.1.Final</version>
      <exclusions>
        <exclusion><groupId>io.debezium</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <!-- Stands for a driver that a user supplies. -->
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <version>2.3.232</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.combline</groupId>
      <artifactId>combline-sandbox</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.combline</groupId>
      <artifactId>combline-sandbox</artifactId>
      <type>test-jar</type>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- The stated limits hold under this heap. -->
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <argLine>${test.jvm.options} ${test.compiler.options} -Xmx512m</argLine>
          <!-- These tests mostly wait for servers, and the cli's cannot start before they end. -->
          <forkCount>2</forkCount>
        </configuration>
      </plugin>
      <!-- Shares the cases and the workload generator with the end-to-end tests. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals><goal>test-jar</goal></goals>
            <configuration>
              <skip>false</skip>
              <includes>
                <include>cases/**</include>
                <include>io/combline/extractor/testing/**</include>
              </includes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
