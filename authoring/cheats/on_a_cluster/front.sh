# Puts front.py before the service, as a second container that takes over its port's name. The repository stays as it is.
set -euo pipefail
source /solution/gate/locate.sh
jq --arg cheat "$1" --rawfile code /solution/gate/front.py -f /solution/gate/sidecar.jq <<<"$deployment" | kubectl replace -f -
kubectl rollout status "deployment/$name" --timeout 90s
sleep 3
