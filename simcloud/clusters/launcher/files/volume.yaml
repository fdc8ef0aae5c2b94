apiVersion: v1
kind: PersistentVolume
metadata: {name: $node-$volume}
spec:
  storageClassName: local
  capacity: {storage: ${megabytes}Mi}
  accessModes: [ReadWriteOnce]
  persistentVolumeReclaimPolicy: Retain
  local: {path: $disks/$volume}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: ["$node"]}]
