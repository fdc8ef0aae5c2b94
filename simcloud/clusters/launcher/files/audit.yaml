apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
omitManagedFields: true
rules:
  # Whoever does them, the guard needs the objects.
  - level: RequestResponse
    verbs: [create, update, patch, delete, deletecollection]
    resources:
      - {group: rbac.authorization.k8s.io}
      - {group: "", resources: [namespaces, persistentvolumes, persistentvolumeclaims]}
  - level: None
    users: [system:apiserver, system:kube-controller-manager, system:kube-scheduler, system:kube-proxy]
  - level: None
    userGroups: [system:nodes]
  # A deletion's body says whether it is a rehearsal.
  - level: Request
    verbs: [delete, deletecollection]
  - level: Metadata
