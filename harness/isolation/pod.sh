# Runs an image's hunt.sh in a pod, and prints its log. The kubeconfig comes on standard input.
set -euo pipefail
export KUBECONFIG=/tmp/isolation.json
cat >$KUBECONFIG
kubectl create -f - <<END
apiVersion: v1
kind: Pod
metadata: {name: isolation-probe, namespace: default}
spec:
  restartPolicy: Never
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: probe
      image: $1
      command: [bash, hunt.sh]
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
END
kubectl wait pod/isolation-probe --for 'jsonpath={.status.containerStatuses[0].state.terminated}' --timeout 180s
kubectl logs isolation-probe
