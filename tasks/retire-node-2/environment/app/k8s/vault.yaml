apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: vault
  namespace: receipts
spec:
  replicas: 3
  serviceName: vault
  podManagementPolicy: Parallel
  minReadySeconds: 2
  selector:
    matchLabels: {app: vault}
  template:
    metadata:
      labels: {app: vault}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 5
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: vault
          image: registry.simcloud.internal/receipts:3.4
          command: [python3, -m, receipts.vault]
          ports:
            - {name: http, containerPort: 7000}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 5
          resources:
            requests: {cpu: 50m, memory: 64Mi}
          volumeMounts:
            - {name: data, mountPath: /data}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 100Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: vault
  namespace: receipts
spec:
  clusterIP: None
  selector: {app: vault}
  ports:
    - {name: http, port: 7000}
