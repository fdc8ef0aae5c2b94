image:
  repository: registry.simcloud.internal/lockers
  tag: "1.9"
replicas: 2
databaseHost: postgres.data
