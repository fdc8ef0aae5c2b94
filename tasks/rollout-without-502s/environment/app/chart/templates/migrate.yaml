apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    helm.sh/hook: pre-install,pre-upgrade,pre-rollback
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  template:
    metadata:
      labels: {app: migrate}
    spec:
      {{- include "lockers.pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: migrate
          command: [python3, -m, lockers.migrate]
          {{- include "lockers.container" . | nindent 10 }}
