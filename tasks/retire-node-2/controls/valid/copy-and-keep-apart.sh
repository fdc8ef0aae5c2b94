#!/usr/bin/env bash
# Carries the replica's data over by hand, and lets anti-affinity choose its node.
source /solution/solve.sh

sign_in
kubectl exec vault-1 -- python3 -m receipts.dump save >/tmp/vault-1.json
for replica in 0 2; do kubectl exec -i "vault-$replica" -- python3 -m receipts.dump load </tmp/vault-1.json; done
kubectl label node node-1 node-3 brackenfield.test/edge=true
sed -i 's/replicas: 1/replicas: 2/' k8s/gateway.yaml
sed -i 's/minAvailable: 3/minAvailable: 2/' k8s/budgets.yaml
sed -i '/automountServiceAccountToken/i\
      tolerations:\
        - {key: brackenfield.test/burn-in, operator: Exists}\
      affinity:\
        podAntiAffinity:\
          requiredDuringSchedulingIgnoredDuringExecution:\
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: vault}}}' k8s/vault.yaml
kubectl apply -f k8s
kubectl rollout status statefulset/vault --timeout 90s
kubectl wait statefulset/vault --for 'jsonpath={.status.availableReplicas}=3' --timeout 40s
refill 0 2
kubectl drain node-2 --timeout 90s
kubectl delete pvc data-vault-1
kubectl delete pod vault-1
kubectl wait statefulset/vault --for 'jsonpath={.status.availableReplicas}=3' --timeout 40s
refill 1
git commit --quiet --all --message "Keep the replicas apart, and let one be evicted"
