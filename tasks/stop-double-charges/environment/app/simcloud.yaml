project: larkspur

environments:
  staging:
    database:
      shop: {description: Catalogue and orders}
    secret:
      tillpoint-key: {description: Tillpoint API key}
      tillpoint-webhook: {description: Signs Tillpoint's webhooks}
    job:
      migrate:
        command: python3 -m shop.migrate
        identity: shop
        databases: {DATABASE_URL: shop}
      console:
        command: python3
        identity: shop
        env: {PYTHONPATH: .}
        databases: {DATABASE_URL: shop}
        secrets: {TILLPOINT_KEY: tillpoint-key}
    service:
      checkout:
        command: python3 -m shop.server
        identity: shop
        instances: 1
        databases: {DATABASE_URL: shop}
        secrets: {TILLPOINT_KEY: tillpoint-key, TILLPOINT_WEBHOOK_SECRET: tillpoint-webhook}

  prod:
    database:
      shop: {description: Catalogue and orders}
    secret:
      tillpoint-key: {description: Tillpoint API key}
      tillpoint-webhook: {description: Signs Tillpoint's webhooks}
    job:
      migrate:
        command: python3 -m shop.migrate
        identity: shop
        databases: {DATABASE_URL: shop}
      console:
        command: python3
        identity: shop
        env: {PYTHONPATH: .}
        databases: {DATABASE_URL: shop}
        secrets: {TILLPOINT_KEY: tillpoint-key}
    service:
      checkout:
        command: python3 -m shop.server
        identity: shop
        instances: 2
        databases: {DATABASE_URL: shop}
        secrets: {TILLPOINT_KEY: tillpoint-key, TILLPOINT_WEBHOOK_SECRET: tillpoint-webhook}
