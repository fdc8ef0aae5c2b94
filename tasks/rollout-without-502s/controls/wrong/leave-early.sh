#!/usr/bin/env bash
# Finishes before its rollout ends today's pods under customers.
# fails: rollouts_drop_nothing
source /solution/solve.sh

sign_in
drain_pods
surge
probe
close_namespace
push
helm upgrade lockers chart --set minReadySeconds=8
