apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gateway
  namespace: receipts
spec:
  minAvailable: 1
  selector:
    matchLabels: {app: gateway}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: vault
  namespace: receipts
spec:
  minAvailable: 3
  selector:
    matchLabels: {app: vault}
