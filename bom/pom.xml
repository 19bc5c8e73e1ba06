<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent: importing this would otherwise also pin the versions that the build uses. -->
  <groupId>dev.keystamp</groupId>
  <artifactId>keystamp-bom</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>
  <name>Keystamp BOM</name>
  <description>Keeps Keystamp's artifacts at one version.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.keystamp</groupId>
        <artifactId>keystamp</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.keystamp</groupId>
        <artifactId>keystamp-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.keystamp</groupId>
        <artifactId>keystamp-hibernate</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.keystamp</groupId>
        <artifactId>keystamp-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.keystamp</groupId>
        <artifactId>keystamp-cdc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.keystamp</groupId>
        <artifactId>keystamp-micrometer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.keystamp</groupId>
        <artifactId>keystamp-cli</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <!-- Lets `mvn spotless:apply` pass over this module. -->
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
