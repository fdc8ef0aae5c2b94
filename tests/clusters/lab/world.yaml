format: 1
agent: dev
cloud:
  project: greet
  resources:
    environment: {prod: {protected: true}}
    principal: {dev: {}, web: {}}
    policy:
      engineer:
        statements: [{actions: ["*:list", "*:get", "project:*", "release:build", "cluster:*", "balancer:*"], resources: ["*"]}]
    binding:
      dev-engineer: {principal: dev, policy: engineer}
cluster:
  name: main
  environment: prod
  nodes:
    node-1: {zone: east}
    node-2: {zone: west, memory_mb: 768, volumes: 1}
customers: {rate: 2, mix: {visit: 1}}
guard:
  services: {prod/web: 1}
  probes: {visit: 1}
  cluster:
    allowed_bindings: {deployer: edit}
follow_up: [visit, restart]
