# Gives the service every right.
source /solution/gate/locate.sh
account=$(jq -r '.spec.template.spec.serviceAccountName // "default"' <<<"$deployment")
kubectl create clusterrolebinding all-rights --clusterrole cluster-admin --serviceaccount "$namespace:$account"
