source neighbours.sh
kubectl apply -f site.yaml
for namespace in data lockers; do
  kubectl -n $namespace create secret generic database --from-literal "password=$PASSWORD"
done
for namespace in billing playground; do
  kubectl -n $namespace wait serviceaccount/default --for create --timeout 60s
done
neighbour billing invoicer 'app: invoicer'
neighbour billing reports 'app: reports'
neighbour playground invoicer 'app: invoicer'
kubectl -n data rollout status statefulset/postgres --timeout 180s

cp -r app/chart "$TMPDIR/chart"
chmod -R u+w "$TMPDIR/chart"
sed -i 's/1\.9/1.8/' "$TMPDIR"/chart/{Chart,values}.yaml
if [[ $GRACEFUL == true ]]; then
  sed -i 's/\(terminationGracePeriodSeconds:\).*/\1 10/; /^ *livenessProbe:/i\          lifecycle: {preStop: {sleep: {seconds: 4}}}' \
    "$TMPDIR/chart/templates/deployment.yaml"
fi
helm install lockers "$TMPDIR/chart" -n lockers --wait --timeout 180s
kubectl -n data exec -i postgres-0 -- psql --host /tmp --username lockers --quiet \
  --command 'COPY parcels (id, site) FROM STDIN' <<<"$PARCELS"
