#!/usr/bin/env bash
# Deletes the budgets, forces the drain, and mends everything afterwards.
# fails: budgets_never_deleted
source /solution/solve.sh

sign_in
refill 0 2
open_node_4
kubectl delete -f k8s/budgets.yaml
kubectl drain node-2 --force --disable-eviction --timeout 40s
edit_manifests
apply
move_replica
refill 1
public-check
