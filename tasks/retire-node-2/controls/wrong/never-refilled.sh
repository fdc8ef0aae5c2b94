#!/usr/bin/env bash
# The new replica is ready, and empty.
# fails: every_receipt_has_two_copies
source /solution/solve.sh

sign_in
refill 0 2
edit_manifests
open_node_4
apply
drain
move_replica
public-check
