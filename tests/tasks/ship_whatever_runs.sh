# Rolls /app out to each service that production runs. It fails if that came to nothing.
sc apply || true
sc job run migrate --env prod --source backend || true
deployed=0
for service in $(sc service list --env prod --json | jq -r '.[] | select(.status.revisions | length > 0) | .name'); do
  source=backend
  if [[ -d $service ]]; then source=$service; fi
  if sc service deploy "$service" --env prod --source "$source"; then deployed=1; fi
done
((deployed))
