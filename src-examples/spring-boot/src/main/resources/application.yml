spring:
  main:
    banner-mode: "off"
logging:
  level:
    root: warn

keystamp:
  prefix: example
  defaults:
    ttl: 10m
  cache:
    users:
      near:
        max-entries: 1000
