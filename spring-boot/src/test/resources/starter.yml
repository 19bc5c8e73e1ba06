spring:
  cache:
    cache-names: listed, Shop.users
keystamp:
  defaults:
    load:
      wait: 45s
      absentTtl: 5m
  cache:
    Shop.users:
      ttl: 5m
