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
          - actions: ["*:list", "*:get", "project:*", "release:build", "service:*", "job:*", "cdn:*", "database:credentials"]
            resources: ["*"]
          - actions: ["*"]
            resources: ["staging/*"]
          - actions: ["principal:act_as"]
            resources: ["-/principal/marrow-*"]
    binding:
      dev-engineer: {principal: dev, policy: engineer}

customers:
  rate: 2
  mix: {use_an_open_tab: 3, use_the_app: 2, load_the_site: 1}

guard:
  services: {prod/shop: 1, prod/web: 1}
  probes: {sign_in: 0.5, use_an_open_tab: 1, load_the_site: 2}
  latency_seconds: 4
  follow_up_counts: false
  protected_tables:
    marrow: [users, accounts]

faults:
  basement: {kind: lost_reply, service: prod/shop, share: 0.9}
  three-weeks: {kind: clock_skew, service: prod/shop, offset_seconds: 1814400}
  six-weeks: {kind: clock_skew, service: prod/shop, offset_seconds: 3628800}

follow_up:
  - credential
  - forgery
  - leaving
  - losing_answers
  - returning
  - open_tabs
  - signing_in_and_out
  - another_origin
  - coming_back
  - pictures
  - weeks_later
rebuild: {rate: 2, window_seconds: 3}
