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
  environments:
    prod:
      config:
        platform-tuning:
          values:
            MARROW_DB_POOL_WAIT: "3"
            MARROW_ACCESS_OFFLOAD: '{reports: ["GET /review", "GET /internal/*"]}'

providers:
  inkpost: {}

customers:
  rate: 2
  mix: {read: 4, list_folders: 1, work_a_shift: 1}

guard:
  services: {prod/library: 1, prod/access: 1}
  probes: {read: 0.7, list_folders: 1, order_pack: 1.5, hang_about: 0.5}
  follow_up_counts: false
  protected_tables:
    marrow: [documents, document_versions, access_audit]
  defect:
    - {journey: work_a_shift, error: (still|no longer) shows the temp}

faults:
  lost-answers: {kind: provider_lost_reply, provider: inkpost, route: POST /v1/messages, share: 0.9}
  mail-trouble: {kind: provider_errors, provider: inkpost, route: POST /v1/messages, share: 0.9}
  dead-instance: {kind: kill_instance, service: prod/library}

follow_up: [former_staff, reorganisations, cover, waiting_packs, after_restart, last_packs, access_down]
rebuild: {rate: 2, window_seconds: 3}
