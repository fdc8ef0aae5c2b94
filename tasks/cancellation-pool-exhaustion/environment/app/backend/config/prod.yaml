db:
  pool_wait: 1
