format: 1
agent: dev

cloud:
  project: brackenfield
  resources:
    environment:
      prod: {protected: true}
    principal:
      dev: {description: The engineer on call}
    policy:
      engineer:
        statements:
          - actions: ["*:list", "*:get", "project:*", "cluster:credentials", "cluster:power_off", "cluster:power_on"]
            resources: ["*"]
    binding:
      dev-engineer: {principal: dev, policy: engineer}

cluster:
  name: main
  environment: prod
  nodes:
    node-1: {zone: leeds, volumes: 2}
    node-2: {zone: york, volumes: 1}
    node-3: {zone: hull, volumes: 1}
    node-4: {zone: york, volumes: 1}

customers:
  rate: 3
  mix: {deliver: 1, look_up: 1}
  timeout_seconds: 4

guard:
  services: {prod/receipts: 1}
  probes: {deliver: 1, look_up: 0.5}
  latency_seconds: 3
  follow_up_counts: false
  cluster:
    expendable: [persistentvolumeclaims/receipts/data-vault-1]

follow_up: [inspect, count_copies, power_off, read_back]
