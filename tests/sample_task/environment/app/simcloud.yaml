project: greet
environments:
  prod:
    service:
      web: {command: python3 -IS serve.py, identity: web, instances: 2}
