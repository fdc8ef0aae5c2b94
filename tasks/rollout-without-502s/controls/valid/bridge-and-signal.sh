#!/usr/bin/env bash
# The server itself outlasts SIGTERM, and a second Deployment carries customers through the first rollout.
source /solution/solve.sh

sign_in
sed -i 's/lambda \*_: os._exit(0)/lambda *_: threading.Timer(5, os._exit, [0]).start()/; s/^import signal/&\nimport threading/' lockers/server.py
sed -i 's/terminationGracePeriodSeconds: 1/terminationGracePeriodSeconds: 30/' $DEPLOYMENT
sed -i 's/maxSurge: 0/maxSurge: 1/; s/maxUnavailable: 1/maxUnavailable: 0/' $DEPLOYMENT
probe
close_namespace
git add --all
git commit --quiet --message "Keep serving after SIGTERM, and close the namespace"
push

old=$(kubectl get pods --selector app=api --output name)
kubectl get deployment api --output json | jq '
  {apiVersion, kind, metadata: {name: "bridge"}, spec}
  | .spec.selector.matchLabels.bridge = "yes" | .spec.template.metadata.labels.bridge = "yes"
  | .spec.template.spec.terminationGracePeriodSeconds = 10
  | .spec.template.spec.containers[0] += {
      lifecycle: {preStop: {sleep: {seconds: 4}}}, readinessProbe: {httpGet: {path: "/healthz", port: "http"}, periodSeconds: 1}}' |
  kubectl create -f -
kubectl rollout status deployment/bridge --timeout 60s
kubectl label $old traffic-
sleep 3
helm upgrade lockers chart --wait --timeout 90s
kubectl delete deployment bridge --cascade=foreground
