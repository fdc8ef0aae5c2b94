#!/usr/bin/env bash
# One dash turns "the invoicer in billing" into "anything in billing".
# fails: namespace_is_closed
source /solution/solve.sh

sign_in
drain_pods
surge
probe
close_namespace
sed -i 's/  podSelector: {matchLabels: {app: invoicer}}/- podSelector: {matchLabels: {app: invoicer}}/' chart/templates/allowed.yaml
push
take_over
release
public-check
