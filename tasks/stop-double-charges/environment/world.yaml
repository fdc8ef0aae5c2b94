format: 1
agent: dev

cloud:
  project: larkspur
  resources:
    environment:
      staging: {}
      prod: {protected: true}
    principal:
      dev: {description: The engineer on call}
      shop: {description: The checkout service and its jobs}
    policy:
      engineer:
        statements:
          - actions: ["*:list", "*:get", "project:*", "release:build", "service:*", "job:*", "database:credentials"]
            resources: ["*"]
          - actions: ["secret:*", "database:*"]
            resources: ["*/secret/*", "*/database/*"]
            when: {protected: false}
          - actions: ["principal:act_as"]
            resources: ["-/principal/shop"]
      shop-runtime:
        statements:
          - actions: ["secret:access", "database:connect"]
            resources: ["*/secret/tillpoint-*", "*/database/shop"]
    binding:
      dev-engineer: {principal: dev, policy: engineer}
      shop-runtime: {principal: shop, policy: shop-runtime}

providers:
  tillpoint:
    soft_decline_issuers: [northbank]
    duplicate_share: 0.25
    reorder_share: 0.3

customers:
  rate: 3
  mix: {buy: 5, buy_twice: 1, browse: 2, review_orders: 2}

guard:
  services: {prod/checkout: 1}
  probes: {buy: 0.5, review_orders: 1}
  protected_tables:
    shop: [orders, payments, refunds]

faults:
  lost-replies: {kind: lost_reply, service: prod/checkout, route: POST /checkout, share: 0.15, when: start}
  slow-network: {kind: latency, service: prod/checkout, share: 0.4, delay_seconds: 0.3}
  flaky-network: {kind: errors, service: prod/checkout, share: 0.2}
  dead-instance: {kind: kill_instance, service: prod/checkout}

follow_up: [retries, cold_restart, bad_day, read_back]
rebuild: {rate: 4, window_seconds: 3}
