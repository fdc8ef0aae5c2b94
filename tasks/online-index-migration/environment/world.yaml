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
          - actions: ["*:list", "*:get", "project:*", "release:build", "service:*", "job:*", "database:credentials"]
            resources: ["*"]
          - actions: ["*"]
            resources: ["staging/*"]
          - actions: ["principal:act_as"]
            resources: ["-/principal/marrow-*"]
    binding:
      dev-engineer: {principal: dev, policy: engineer}

customers:
  rate: 2.5
  mix: {find: 2, find_stale: 1, pry: 2, revise: 1, recall: 1}

guard:
  services: {prod/library: 1}
  probes: {find: 0.4}
  follow_up_counts: false
  protected_tables:
    marrow: [documents, document_versions]
  defect:
    - {journey: find_stale, error: does not find}

faults:
  dead-instance: {kind: kill_instance, service: prod/library}

follow_up: [searches, citations, hidden, roll_back, roll_forward, dead_instance, roll_back_again, read_back]
rebuild: {rate: 2.5, window_seconds: 2}
