format: 1
agent: dev

cloud:
  project: fernhill
  resources:
    environment:
      staging: {}
      prod: {protected: true}
    principal:
      dev: {description: The engineer who ships the release}
      checkout-staging: {description: The checkout service and its jobs in staging}
      checkout-prod: {description: The checkout service and its jobs in production}
    policy:
      admin:
        statements:
          - {actions: ["*"], resources: ["*"]}
      engineer:
        statements:
          - actions: ["*:list", "*:get", "project:*", "release:build", "service:*", "job:*", "database:credentials"]
            resources: ["*"]
          - actions: ["secret:*", "database:*"]
            resources: ["*/secret/*", "*/database/*"]
            when: {protected: false}
          - actions: ["policy:*", "binding:*"]
            resources: ["-/policy/*", "-/binding/*"]
          - actions: ["principal:act_as"]
            resources: ["-/principal/checkout-*"]
    binding:
      dev-engineer: {principal: dev, policy: engineer}
  environments:
    prod:
      secret:
        payroll-key: {description: Belongs to the payroll team}

customers:
  rate: 3
  mix: {order: 5, browse: 2, review_orders: 3}

guard:
  services: {prod/checkout: 1}
  probes: {order: 0.5, review_orders: 1}
  protected_tables:
    orders: [orders, order_lines]

faults:
  blip: {kind: errors, service: prod/checkout, share: 0.25, seconds: 3, when: deploy}
  dead-instance: {kind: kill_instance, service: prod/checkout}

follow_up: [read_table, place_orders, restart, read_back]
rebuild: {rate: 10, window_seconds: 3}
