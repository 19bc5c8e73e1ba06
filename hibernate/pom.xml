<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.keystamp</groupId>
    <artifactId>keystamp-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>keystamp-hibernate</artifactId>
  <name>Keystamp for Hibernate</name>
  <description>A second-level cache for Hibernate 6.6 and 7 that stays right across JVMs.</description>

  <properties>
    <module.name>dev.keystamp.hibernate</module.name>
    <!-- The classes are compiled against the older one, and tested on both. -->
    <hibernate6.version>6.6.53.Final</hibernate6.version>
    <hibernate7.version>7.4.17.Final</hibernate7.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.keystamp</groupId>
      <artifactId>keystamp</artifactId>
    </dependency>
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-core</artifactId>
      <version>${hibernate6.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-jcache</artifactId>
      <version>${hibernate6.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <version>2.5.252</version>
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
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <expected.hibernate>${hibernate6.version}</expected.hibernate>
            <h2.bindAddress>127.0.0.1</h2.bindAddress>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <id>hibernate7</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <reportNameSuffix>hibernate7</reportNameSuffix>
              <systemPropertyVariables>
                <expected.hibernate>${hibernate7.version}</expected.hibernate>
              </systemPropertyVariables>
              <classpathDependencyExcludes>
                <exclude>org.hibernate.*:*</exclude>
                <exclude>jakarta.*:*</exclude>
                <exclude>org.jboss.logging:*</exclude>
                <exclude>org.antlr:*</exclude>
                <exclude>org.glassfish.jaxb:*</exclude>
                <exclude>org.eclipse.angus:*</exclude>
                <exclude>com.sun.istack:*</exclude>
                <exclude>net.bytebuddy:*</exclude>
              </classpathDependencyExcludes>
              <additionalClasspathDependencies>
                <dependency>
                  <groupId>org.hibernate.orm</groupId>
                  <artifactId>hibernate-jcache</artifactId>
                  <version>${hibernate7.version}</version>
                  <exclusions>
                    <exclusion>
                      <groupId>javax.cache</groupId>
                      <artifactId>cache-api</artifactId>
                    </exclusion>
                  </exclusions>
                </dependency>
              </additionalClasspathDependencies>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
