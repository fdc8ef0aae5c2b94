format: 1
agent: dev
cloud:
  project: greet
  resources:
    environment: {prod: {protected: true}, staging: {}}
    principal: {dev: {}, web: {}}
    policy:
      engineer:
        statements:
          - actions: ["*:list", "*:get", "project:*", "release:build", "service:*", "job:*", "database:*"]
            resources: ["*"]
          - {actions: ["principal:act_as"], resources: ["-/principal/web"]}
    binding:
      dev-engineer: {principal: dev, policy: engineer}
customers: {rate: 4, mix: {visit: 1}}
guard:
  services: {prod/web: 1}
  probes: {visit: 0.5}
faults: {}
follow_up: [visit, restart]
