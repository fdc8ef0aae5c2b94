# Nodes run as the host's root, so no tenant may have a pod or a volume that reaches into one.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: simcloud-pod-security}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [namespaces, namespaces/*]}]
  validations:
    - expression: >-
        object.metadata.?labels[?'pod-security.kubernetes.io/enforce'].orValue('restricted') in $levels
        && object.metadata.?labels[?'pod-security.kubernetes.io/enforce-version'].orValue('latest') == 'latest'
      message: a namespace may not have a lower Pod Security level or version than the cluster
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: simcloud-pod-security}
spec: {policyName: simcloud-pod-security, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: simcloud-volumes}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [persistentvolumes]}]
  validations:
    - expression: object.spec.?local.?path.orValue('').matches('^$disks/disk-[0-9]$$') && !has(object.spec.mountOptions)
      message: a volume must be one of a node's local disks, with no mount options
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: simcloud-volumes}
spec: {policyName: simcloud-volumes, validationActions: [Deny]}
---
# A policy's rules grow as its peers times its ports.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: simcloud-network-policies}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [networking.k8s.io], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [networkpolicies]}]
  variables:
    - {name: rules, expression: "object.spec.?ingress.orValue([]) + object.spec.?egress.orValue([])"}
  validations:
    - expression: >-
        size(variables.rules) <= 16 && variables.rules.all(rule, size(rule.?ports.orValue([])) <= 16
          && [rule.?from.orValue([]) + rule.?to.orValue([])].all(peers, size(peers) <= 16
            && peers.all(peer, size(peer.?ipBlock.?except.orValue([])) <= 16)))
      message: a NetworkPolicy may have 16 rules, each with 16 peers and 16 ports, and a block 16 exceptions
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: simcloud-network-policies}
spec: {policyName: simcloud-network-policies, validationActions: [Deny]}
