<?xml version="1.0" encoding="UTF-8"?>
<!-- The POMs of Trino and Flink name other repositories. As global settings, this keeps Maven on Central. -->
<settings>
  <mirrors>
    <mirror>
      <id>only-central</id>
      <mirrorOf>*,!central</mirrorOf>
      <url>file:///nonexistent</url>
    </mirror>
  </mirrors>
</settings>
