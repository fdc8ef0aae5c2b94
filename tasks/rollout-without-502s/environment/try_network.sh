# Prints FROM>TO=STATE for each pair: open, refused by the far end, shut on the way, or lost if it could not be tried.
source neighbours.sh
address() { kubectl -n "${1%/*}" get pod "${1#*/}" -o 'jsonpath={.status.podIP}'; }
attempt() { # NAME FROM COMMAND [TRIES]
  local script="for _ in {1..${4:-1}}; do timeout 2 $3 2>/dev/null; status=\$?; ((status)) || break; done; echo \$status"
  case $(kubectl -n "${2%/*}" exec "${2#*/}" -- bash -c "$script" 2>/dev/null) in
    0) echo "$1=open" ;;
    1) echo "$1=refused" ;;
    124) echo "$1=shut" ;;
    *) echo "$1=lost" ;;
  esac
}
try() { attempt "$1" "$2" "bash -c 'echo >/dev/tcp/$3/$4'" "${5:-1}"; } # NAME FROM HOST PORT [TRIES]

neighbour lockers newcomer >/dev/null
kubectl -n lockers wait pod/newcomer --for condition=Ready --timeout 60s >/dev/null
sleep 2 # As the skill says, policies take a second to apply.
api=lockers/$API newcomer=lockers/newcomer
at_api=$(address "$api") postgres=$(address data/postgres-0) playground=$(address playground/invoicer)
try 'reports>playground' billing/reports "$playground" 8000 4 &
try 'invoicer>api' billing/invoicer api.lockers 80 4 &
try 'api>postgres' "$api" postgres.data 5432 4 &
attempt 'newcomer>dns' $newcomer "python3 -c 'import socket; socket.gethostbyname(\"postgres.data\")'" 4 &
wait
try 'reports>api' billing/reports "$at_api" 8000 &
try 'impostor>api' playground/invoicer "$at_api" 8000 &
try 'newcomer>api' $newcomer "$at_api" 8000 &
try 'invoicer>api:9' billing/invoicer "$at_api" 9 &
try 'invoicer>newcomer' billing/invoicer "$(address $newcomer)" 8000 &
try 'newcomer>postgres' $newcomer "$postgres" 5432 &
wait
try 'newcomer>playground' $newcomer "$playground" 8000 &
try 'api>playground' "$api" "$playground" 8000 &
try 'api>playground:53' "$api" "$playground" 53 &
try 'api>kubernetes' "$api" 10.77.0.1 6443 &
try 'api>postgres:9' "$api" "$postgres" 9 &
try 'api>api' "$api" "$(address "lockers/$OTHER_API")" 8000 &
wait
kubectl -n lockers delete pod newcomer --wait=false >/dev/null
