<?xml version="1.0" encoding="UTF-8"?>
<persistence xmlns="https://jakarta.ee/xml/ns/persistence" version="3.2">
  <persistence-unit name="shop">
    <class>dev.keystamp.examples.hibernate.Product</class>
    <properties>
      <property name="jakarta.persistence.jdbc.url" value="jdbc:h2:mem:shop"/>
      <property name="hibernate.hbm2ddl.auto" value="update"/>
      <property name="hibernate.generate_statistics" value="true"/>

      <!-- Redis is at localhost:6379, or wherever KEYSTAMP_URL says. -->
      <property name="hibernate.cache.region.factory_class" value="keystamp"/>
      <property name="hibernate.cache.use_query_cache" value="true"/>
      <property name="hibernate.keystamp.prefix" value="example-shop"/>
      <property name="hibernate.keystamp.cache.products.ttl" value="10m"/>
      <property name="hibernate.keystamp.cache.products.near.max-entries" value="10000"/>
    </properties>
  </persistence-unit>
</persistence>
