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
  mix: {see_balance: 2, dispute: 1, read_report: 1, preview: 1.5, browse: 1}

guard:
  services: {prod/ledger: 1, prod/shop: 1}
  probes: {see_balance: 0.7, browse: 1}
  latency_seconds: 5
  follow_up_counts: false
  protected_tables:
    marrow: [orders, order_lines, ledger_invoices, ledger_disputes, journal_entries, journal_lines]
  defect:
    - {journey: see_balance, error: kept the customer waiting}
    - {journey: dispute, error: kept the customer waiting}
    - {journey: read_report, error: kept the customer waiting}
    - {journey: preview, error: kept the customer waiting}

faults:
  dead-instance: {kind: kill_instance, service: prod/ledger}

follow_up: [deliveries, paused_readers, cancellations, crowd, archive_night, restart_at_night, dead_instance, invoicing, read_back]
rebuild: {rate: 2.5, window_seconds: 3}
