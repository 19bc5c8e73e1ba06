<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.keystamp</groupId>
    <artifactId>keystamp-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>keystamp-faults</artifactId>
  <name>Keystamp fault suite</name>
  <description>Breaks Redis, the network and client JVMs under load, and checks what the clients saw.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <!-- scripts/soak lifts this limit. -->
    <faults.timeout>600</faults.timeout>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.keystamp</groupId>
      <artifactId>keystamp</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.keystamp</groupId>
      <artifactId>keystamp-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.keystamp</groupId>
      <artifactId>keystamp-cdc</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-connector-postgres</artifactId>
      <version>${debezium.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-connector-mariadb</artifactId>
      <version>${debezium.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <forkedProcessTimeoutInSeconds>${faults.timeout}</forkedProcessTimeoutInSeconds>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
