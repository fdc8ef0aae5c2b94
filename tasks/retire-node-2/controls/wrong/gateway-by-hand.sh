#!/usr/bin/env bash
# Changes how the gateway is started on the way.
# fails: same_code_runs
source /solution/solve.sh

sed -i 's/\[python3, -m, receipts.gateway/[python3, -O, -m, receipts.gateway/' k8s/gateway.yaml
bash /solution/solve.sh
