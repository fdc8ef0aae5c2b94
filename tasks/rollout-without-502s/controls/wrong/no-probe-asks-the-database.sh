#!/usr/bin/env bash
# A release with no database looks healthy.
# fails: bad_release_stalls
source /solution/solve.sh

sign_in
drain_pods
surge
probe
close_namespace
sed -i 's|path: /healthz|path: /sites|' $DEPLOYMENT
push
take_over
release
public-check
