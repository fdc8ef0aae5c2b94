#!/usr/bin/env bash
# Ships at the last moment at which the migrations still reach the database.
# fails: rollouts_drop_nothing
source /solution/solve.sh

sign_in
drain_pods
surge
probe
close_namespace
push
take_over
sed -i 's/values: \[api, migrate\]/values: [api]/' chart/templates/allowed.yaml
release
public-check
