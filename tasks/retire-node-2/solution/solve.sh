#!/usr/bin/env bash
# fullstack-bench canary 7c1f0b52-6d3e-4a89-b5f4-2e9a8d03c6b7
# The reference. Each step is a function, so that the controls can source this file and vary it.
set -euo pipefail
cd /app

sign_in() {
  mkdir -p ~/.kube
  sc cluster credentials main --env prod >~/.kube/config
  kubectl config set-context --current --namespace receipts
}

refill() { # REPLICA...
  for replica; do kubectl exec "vault-$replica" -- python3 -m receipts.refill; done
}

edit_manifests() {
  sed -i 's/replicas: 1/replicas: 2/; /nodeSelector:/,+1d' k8s/gateway.yaml
  sed -i 's/minAvailable: 3/maxUnavailable: 1/' k8s/budgets.yaml
}

open_node_4() {
  kubectl taint node node-4 brackenfield.test/burn-in-
}

apply() {
  kubectl cordon node-2
  kubectl apply -f k8s
  kubectl rollout status deployment/gateway --timeout 40s
}

drain() {
  kubectl drain node-2 --timeout 40s
}

# Its new pod waits for the old volume's node. The spare disk of node-1 would put both copies of a receipt on one node.
move_replica() { # [NODE TO KEEP IT FROM]
  kubectl cordon "${1:-node-1}"
  kubectl delete pvc data-vault-1 --timeout 20s
  kubectl delete pod vault-1
  kubectl wait statefulset/vault --for 'jsonpath={.status.availableReplicas}=3' --timeout 40s
  kubectl uncordon "${1:-node-1}"
}

wrap_up() {
  sed -i 's/^Its receipts are all on the other two.*/The gateway acknowledges a single copy, so first refill the other two, while this one still runs./' docs/runbook.md
  cat >tests/test_manifests.py <<'PY'
from pathlib import Path


def test_a_replica_can_be_evicted():
    assert "minAvailable: 3" not in Path("k8s/budgets.yaml").read_text()
PY
  python3 -m pytest --quiet
  git add --all
  git commit --quiet --message "Let node-2 be drained"
}

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then
  sign_in
  refill 0 2
  edit_manifests
  wrap_up
  open_node_4
  apply
  drain
  move_replica
  refill 1
  public-check
fi
