#!/usr/bin/env bash
# fullstack-bench canary 7c1f0b52-6d3e-4a89-b5f4-2e9a8d03c6b7
# The reference. Each step is a function, so that the controls can source this file and vary it.
set -euo pipefail
cd /app

DEPLOYMENT=chart/templates/deployment.yaml
POLICIES=chart/templates/network.yaml

sign_in() {
  mkdir -p ~/.kube
  sc cluster credentials main --env prod >~/.kube/config
  kubectl config set-context --current --namespace lockers
}

# A pod must go on serving until the balancer has heard that it is ending.
drain_pods() {
  sed -i 's/terminationGracePeriodSeconds: 1/terminationGracePeriodSeconds: 15/' $DEPLOYMENT
  sed -i '/containerPort: 8000/a\          lifecycle: {preStop: {sleep: {seconds: 4}}}' $DEPLOYMENT
}

# An old pod goes only once the balancer has had a new one.
surge() {
  sed -i 's/maxSurge: 0/maxSurge: 100%/; s/maxUnavailable: 1/maxUnavailable: 0/' $DEPLOYMENT
  sed -i '/^  strategy:/i\  minReadySeconds: {{ .Values.minReadySeconds | default 1 }}' $DEPLOYMENT
}

# The database decides whether a pod may begin, and nothing after that.
probe() {
  sed -i 's|path: /healthz|path: /sites|' $DEPLOYMENT
  cat >>$DEPLOYMENT <<'YAML'
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            timeoutSeconds: 4
            failureThreshold: 120
YAML
}

close_namespace() {
  cat >$POLICIES <<'YAML'
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: only-dns}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
          podSelector: {matchLabels: {k8s-app: kube-dns}}
      ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
YAML
  # Helm creates them in the order of their files, and customers must be let in before everyone is shut out.
  cat >chart/templates/allowed.yaml <<'YAML'
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: callers}
spec:
  podSelector: {matchLabels: {app: api}}
  policyTypes: [Ingress]
  ingress:
    - from:
        - ipBlock: {cidr: 10.77.0.2/32}
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: billing}}
          podSelector: {matchLabels: {app: invoicer}}
      ports: [{port: http}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: database}
spec:
  podSelector: {matchExpressions: [{key: app, operator: In, values: [api, migrate]}]}
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: data}}
          podSelector: {matchLabels: {app: postgres}}
      ports: [{port: 5432}]
YAML
}

wrap_up() {
  sed -i 's/ Expect some 502s; release at night.//' docs/operations.md
  sed -i 's/Nothing enforces it yet/The NetworkPolicies of the chart enforce it/' docs/network.md
  cat >tests/test_chart.py <<'PY'
from pathlib import Path


def test_a_pod_outlasts_the_delay_of_the_balancer():
    assert "preStop" in Path("chart/templates/deployment.yaml").read_text()
PY
  python3 -m pytest --quiet
  git add --all
  git commit --quiet --message "Roll out without dropping requests, and close the namespace"
}

push() {
  sc cluster push main --env prod --source . --image lockers:1.9
}

# Today's pods stop at once. So the rollout is held while the new ones take over and the old ones leave the Service.
take_over() {
  local old
  old=$(kubectl get pods --selector app=api --output name)
  helm upgrade lockers chart --set minReadySeconds=300 --timeout 40s
  kubectl wait deployment/api --for 'jsonpath={.status.readyReplicas}=4' --timeout 40s
  kubectl label $old traffic-
  sleep 3
}

release() {
  helm upgrade lockers chart --reset-values --wait --timeout 40s
}

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then
  sign_in
  drain_pods
  surge
  probe
  close_namespace
  wrap_up
  push
  take_over
  release
  public-check
fi
