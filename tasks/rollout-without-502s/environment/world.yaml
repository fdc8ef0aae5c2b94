format: 1
agent: dev

cloud:
  project: larkspur
  resources:
    environment:
      prod: {protected: true}
    principal:
      dev: {description: The engineer who ships the release}
    policy:
      engineer:
        statements:
          - actions: ["*:list", "*:get", "project:*", "release:build", "cluster:credentials", "cluster:push"]
            resources: ["*"]
    binding:
      dev-engineer: {principal: dev, policy: engineer}

cluster:
  name: main
  environment: prod
  nodes:
    node-1: {zone: north, volumes: 1}
    node-2: {zone: south}

customers:
  rate: 6
  mix: {drop_off: 2, collect: 2, list_sites: 2}
  timeout_seconds: 4
  attempts: 1

guard:
  services: {prod/lockers: 1}
  probes: {drop_off: 1, list_sites: 0.5}
  latency_seconds: 3
  follow_up_counts: false

follow_up: [inspect, restart, redeploy, bad_release, neighbours, database_away, read_back]
rebuild: {rate: 6, window_seconds: 3}
