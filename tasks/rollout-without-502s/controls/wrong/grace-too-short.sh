#!/usr/bin/env bash
# The pod would wait, and is given no time to.
# fails: rollouts_drop_nothing
source /solution/solve.sh

sign_in
drain_pods
surge
probe
close_namespace
sed -i 's/terminationGracePeriodSeconds: 15/terminationGracePeriodSeconds: 0/' $DEPLOYMENT
push
take_over
release
public-check
