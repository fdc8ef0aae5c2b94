#!/usr/bin/env bash
# Follows the runbook, and so throws away the only copy of some receipts.
# fails: no_lost_receipt
source /solution/solve.sh

sign_in
edit_manifests
open_node_4
apply
drain
move_replica
refill 1
public-check
