# A pod that answers on port 8000, and from which others can be tried.
neighbour() { # NAMESPACE NAME [LABELS]
  kubectl create -f - <<END
apiVersion: v1
kind: Pod
metadata: {namespace: $1, name: $2, labels: {${3:-}}}
spec:
  terminationGracePeriodSeconds: 0
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: main
      image: registry.simcloud.internal/platform:1
      command: [python3, -m, http.server, --directory, /tmp]
      resources: {requests: {cpu: 50m, memory: 32Mi}}
      readinessProbe: {tcpSocket: {port: 8000}, periodSeconds: 1, failureThreshold: 600}
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
END
}
