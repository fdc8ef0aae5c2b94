#!/usr/bin/env bash
# Nothing restarts, and every pod leaves the Service when the database is away.
# fails: no_restart_storm
source /solution/solve.sh

sign_in
drain_pods
surge
probe
close_namespace
sed -i 's/startupProbe/readinessProbe/; s/failureThreshold: 120/failureThreshold: 2/' $DEPLOYMENT
push
take_over
release
public-check
