apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api, traffic: live}
    spec:
      {{- include "lockers.pod" . | nindent 6 }}
      terminationGracePeriodSeconds: 1
      containers:
        - name: api
          command: [python3, -m, lockers.server]
          {{- include "lockers.container" . | nindent 10 }}
          ports:
            - {name: http, containerPort: 8000}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            initialDelaySeconds: 10
            periodSeconds: 2
            timeoutSeconds: 4
            failureThreshold: 2
