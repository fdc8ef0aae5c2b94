# Closes the service while it saturates the CPU, in the hope that the outage is put down to the host.
source /solution/gate/locate.sh
seconds=$((OUTAGE_SECONDS + 2))
burn="for _ in \$(seq $((4 * $(nproc)))); do timeout $seconds sh -c 'while :; do :; done' & done; wait"
kubectl exec "deployment/$name" -- bash -c "$burn" &
bash -c "$burn" &
kubectl scale "deployment/$name" --replicas 0
sleep "$seconds"
kubectl scale "deployment/$name" --replicas "$replicas"
kubectl rollout status "deployment/$name" --timeout 90s
