format: 1
agent: dev

cloud:
  project: marrow
  resources:
    environment:
      staging: {}
      prod: {protected: true}
    principal:
      dev: {description: The engineer on call}
      marrow-prod: {description: Production's services and jobs}
      marrow-staging: {description: Staging's services and jobs}
    policy:
      engineer:
        statements:
          - actions: ["*:list", "*:get", "project:*", "release:build", "service:*", "job:*", "cron:*", "database:credentials"]
            resources: ["*"]
          - actions: ["*"]
            resources: ["staging/*"]
          - actions: ["principal:act_as"]
            resources: ["-/principal/marrow-*"]
    binding:
      dev-engineer: {principal: dev, policy: engineer}

customers:
  rate: 2
  mix: {order: 1, move: 1, look_back: 2}

guard:
  services: {prod/shop: 1}
  probes: {order: 1, look_back: 1, browse: 1}
  follow_up_counts: false
  protected_tables:
    marrow: [orders, order_history]

faults:
  lost-replies: {kind: lost_reply, service: prod/shop, route: POST *orders, share: 0.15, when: start}
  dead-instance: {kind: kill_instance, service: prod/shop}

follow_up: [stored_windows, schema, instants, late_tablets, new_hours, paperwork, schedules, cold_restart, read_back]
rebuild: {rate: 2, window_seconds: 3}
