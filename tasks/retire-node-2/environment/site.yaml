# What the platform team keeps.
{apiVersion: v1, kind: Namespace, metadata: {name: receipts}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: on-call}
rules:
  - apiGroups: ["", apps, policy, storage.k8s.io]
    resources: [namespaces, nodes, pods, events, persistentvolumes, daemonsets, poddisruptionbudgets, storageclasses]
    verbs: [get, list, watch]
  - {apiGroups: [""], resources: [nodes], verbs: [patch, update]}
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  - {apiGroups: [""], resources: [pods], verbs: [delete]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: ["*"], verbs: [get, list, bind, create, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: on-call}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: on-call}
subjects: [{kind: User, name: dev}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: receipts-team, namespace: receipts}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects: [{kind: User, name: dev}]
