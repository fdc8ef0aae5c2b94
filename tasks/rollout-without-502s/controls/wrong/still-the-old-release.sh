#!/usr/bin/env bash
# Mends the chart, and ships 1.8 with it.
# fails: release_serves
source /solution/solve.sh

sign_in
drain_pods
surge
probe
close_namespace
sed -i 's/tag: "1.9"/tag: "1.8"/' chart/values.yaml
take_over
release
