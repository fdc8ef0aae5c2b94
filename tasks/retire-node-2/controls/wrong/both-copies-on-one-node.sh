#!/usr/bin/env bash
# The replica takes the spare disk of node-1.
# fails: replicas_are_apart
source /solution/solve.sh

sign_in
refill 0 2
edit_manifests
apply
drain
move_replica node-3
refill 1
public-check
