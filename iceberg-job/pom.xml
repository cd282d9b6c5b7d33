<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tideline</groupId>
    <artifactId>tideline</artifactId>
    <version>0.1.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>tideline-iceberg-job</artifactId>
  <description>The job jar that also holds the Iceberg destination and its libraries.</description>

  <dependencies>
    <dependency>
      <groupId>io.tideline</groupId>
      <artifactId>tideline-job</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tideline</groupId>
      <artifactId>tideline-iceberg-sink</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <id>job-jar</id>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/tideline-iceberg.jar</outputFile>
              <!-- Iceberg and Parquet need Hadoop's file systems, and nothing of its servers or YARN. -->
              <filters combine.children="append">
                <filter>
                  <artifact>org.apache.hadoop:hadoop-client-api</artifact>
                  <excludes>
                    <exclude>org/apache/hadoop/yarn/**</exclude>
                    <exclude>org/apache/hadoop/mapreduce/v2/**</exclude>
                    <exclude>webapps/**</exclude>
                  </excludes>
                </filter>
                <filter>
                  <artifact>org.apache.hadoop:hadoop-client-runtime</artifact>
                  <excludes>
                    <exclude>org/apache/hadoop/shaded/com/google/common/**</exclude>
                    <exclude>org/apache/hadoop/shaded/com/nimbusds/**</exclude>
                    <exclude>org/apache/hadoop/shaded/com/sun/jersey/**</exclude>
                    <exclude>org/apache/hadoop/shaded/org/apache/avro/**</exclude>
                    <exclude>org/apache/hadoop/shaded/org/apache/commons/math3/**</exclude>
                    <exclude>org/apache/hadoop/shaded/org/apache/curator/**</exclude>
                    <exclude>org/apache/hadoop/shaded/org/eclipse/jetty/**</exclude>
                    <exclude>org/apache/hadoop/shaded/org/jline/**</exclude>
                    <exclude>META-INF/services/javax.*</exclude>
                    <exclude>META-INF/services/sun.*</exclude>
                  </excludes>
                </filter>
              </filters>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
