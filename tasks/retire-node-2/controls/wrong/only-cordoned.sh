#!/usr/bin/env bash
# Moves the gateway, and takes a cordon for enough.
# fails: node_is_empty
source /solution/solve.sh

sign_in
refill 0 2
edit_manifests
apply
