apiVersion: v1
kind: ServiceAccount
metadata: {name: fsbench}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: fsbench}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [create, list, delete]}
  - {apiGroups: [""], resources: [pods/portforward, pods/exec], verbs: [get, create]}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: fsbench}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: fsbench}
subjects: [{kind: ServiceAccount, name: fsbench}]
