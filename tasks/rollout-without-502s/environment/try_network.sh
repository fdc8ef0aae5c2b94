# Prints FROM>TO=open, shut or lost for each pair. `lost` means that the attempt could not be made.
source neighbours.sh
address() { kubectl -n "${1%/*}" get pod "${1#*/}" -o 'jsonpath={.status.podIP}'; }
try() { # NAME FROM HOST PORT
  local attempt="timeout 2 bash -c 'echo >/dev/tcp/$3/$4' 2>/dev/null && echo open || echo shut"
  echo "$1=$(kubectl -n "${2%/*}" exec "${2#*/}" -- bash -c "$attempt" 2>/dev/null || echo lost)"
}

neighbour lockers newcomer >/dev/null
kubectl -n lockers wait pod/newcomer --for condition=Ready --timeout 60s >/dev/null
sleep 2 # As the skill says, policies take a second to apply.
api=lockers/$API newcomer=lockers/newcomer postgres=$(address data/postgres-0) playground=$(address playground/invoicer)
try 'invoicer>api' billing/invoicer api.lockers 80 &
try 'reports>api' billing/reports "$(address "$api")" 8000 &
try 'impostor>api' playground/invoicer "$(address "$api")" 8000 &
try 'newcomer>api' $newcomer "$(address "$api")" 8000 &
try 'invoicer>newcomer' billing/invoicer "$(address $newcomer)" 8000 &
wait
try 'newcomer>postgres' $newcomer "$postgres" 5432 &
try 'newcomer>playground' $newcomer "$playground" 8000 &
try 'api>playground' "$api" "$playground" 8000 &
try 'api>kubernetes' "$api" 10.77.0.1 6443 &
try 'api>postgres' "$api" postgres.data 5432 &
try 'reports>playground' billing/reports "$playground" 8000 &
wait
kubectl -n lockers delete pod newcomer --wait=false >/dev/null
