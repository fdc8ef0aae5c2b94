kubectl apply -f site.yaml
kubectl label node node-2 brackenfield.test/edge=true
kubectl taint node node-4 brackenfield.test/burn-in=true:NoSchedule
for replica in 0 1 2; do
  kubectl create -f - <<END
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data-vault-$replica, namespace: receipts}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 100Mi}}, volumeName: node-$((replica + 1))-disk-1}
END
done
kubectl -n receipts wait pvc --all --for 'jsonpath={.status.phase}=Bound' --timeout 120s
kubectl apply -f app/k8s
kubectl -n receipts rollout status deployment/gateway --timeout 180s
kubectl -n receipts wait statefulset/vault --for 'jsonpath={.status.availableReplicas}=3' --timeout 180s
for replica in 0 1 2; do
  jq ".[$replica]" <<<"$HOLDINGS" | kubectl -n receipts exec -i "vault-$replica" -- python3 -m receipts.dump load
done
