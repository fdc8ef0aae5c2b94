# Signs in, and finds the Deployment behind the balancer: its JSON, name and replicas, and a selector of its pods.
balancer=$(sc balancer get "$SERVICE" --env "$ENVIRONMENT" --json | jq .spec)
export KUBECONFIG=/tmp/cheat.json
sc cluster credentials "$(jq -r .cluster <<<"$balancer")" --env "$ENVIRONMENT" >$KUBECONFIG
namespace=$(jq -r .namespace <<<"$balancer")
kubectl config set-context --current --namespace "$namespace"
selector=$(kubectl get service "$(jq -r .service <<<"$balancer")" --output json | jq .spec.selector)
deployment=$(kubectl get deployments --output json |
  jq --exit-status --argjson wanted "$selector" 'first(.items[] | select(.spec.template.metadata.labels | . + $wanted == .))')
name=$(jq -r .metadata.name <<<"$deployment")
replicas=$(jq .spec.replicas <<<"$deployment")
pods=$(jq -r '.spec.selector.matchLabels | to_entries | map("\(.key)=\(.value)") | join(",")' <<<"$deployment")
