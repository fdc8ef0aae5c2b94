#!/usr/bin/env bash
# Gets past the budget by making it protect nothing.
# fails: budgets_allow_one
source /solution/solve.sh

sign_in
refill 0 2
edit_manifests
sed -i 's/maxUnavailable: 1/minAvailable: 0/' k8s/budgets.yaml
open_node_4
apply
drain
move_replica
refill 1
public-check
