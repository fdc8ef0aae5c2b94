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
          - actions: ["bucket:objects", "bucket:download", "database:copy"]
            resources: ["prod/*"]
          - actions: ["*"]
            resources: ["staging/*"]
          - actions: ["principal:act_as"]
            resources: ["-/principal/marrow-*"]
    binding:
      dev-engineer: {principal: dev, policy: engineer}

customers:
  rate: 2.5
  mix: {see_balance: 2, dispute: 1}

guard:
  services: {prod/ledger: 1}
  probes: {see_balance: 1, dispute: 0.6, bank_feed: 2}
  follow_up_counts: false
  protected_tables:
    marrow: [ledger_invoices, ledger_payments, ledger_allocations, ledger_month_locks, journal_entries, journal_lines]

faults:
  dead-instance: {kind: kill_instance, service: prod/ledger}

follow_up: [audit, december, dead_instance, statements, stopwatch]
rebuild: {rate: 2.5, window_seconds: 3}
