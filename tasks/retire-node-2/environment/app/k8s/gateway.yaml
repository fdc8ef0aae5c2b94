apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
  namespace: receipts
spec:
  replicas: 1
  minReadySeconds: 1
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 100%}
  selector:
    matchLabels: {app: gateway}
  template:
    metadata:
      labels: {app: gateway}
    spec:
      nodeSelector:
        brackenfield.test/edge: "true"
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: gateway
          image: registry.simcloud.internal/receipts:3.4
          command: [python3, -m, receipts.gateway]
          ports:
            - {name: http, containerPort: 8000}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 5
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          resources:
            requests: {cpu: 50m, memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: gateway
  namespace: receipts
spec:
  selector: {app: gateway}
  ports:
    - {name: http, port: 80, targetPort: http}
