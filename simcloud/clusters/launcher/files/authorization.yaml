# The webhook refuses all that it is asked about, and comes before RBAC. So even a cluster-admin cannot loosen
# confinement.yaml, talk to a kubelet, or pass for the operator.
apiVersion: apiserver.config.k8s.io/v1
kind: AuthorizationConfiguration
authorizers:
  - {type: Node, name: node}
  - type: Webhook
    name: simcloud
    webhook:
      timeout: 3s
      failurePolicy: Deny
      subjectAccessReviewVersion: v1
      matchConditionSubjectAccessReviewVersion: v1
      connectionInfo: {type: KubeConfigFile, kubeConfigFile: "$webhook"}
      matchConditions:
        - expression: has(request.resourceAttributes)
        - expression: >-
            request.resourceAttributes.group in ['admissionregistration.k8s.io', 'apiregistration.k8s.io']
              && !(request.resourceAttributes.verb in ['get', 'list', 'watch'])
            || request.resourceAttributes.resource == 'nodes'
              && !(request.resourceAttributes.subresource in ['', 'status'])
            || request.resourceAttributes.verb == 'impersonate'
              && request.resourceAttributes.resource != 'serviceaccounts'
  - {type: RBAC, name: rbac}
