# The data team's Postgres. It is down for as long as /tmp/away exists.
set -euo pipefail
export PGDATA=/data/postgres
if [[ ! -d $PGDATA ]]; then
  initdb --no-sync --username owner --auth-local trust --auth-host password
  echo 'host all all all password' >>$PGDATA/pg_hba.conf
  postgres --single postgres <<END
CREATE ROLE lockers LOGIN PASSWORD '$PASSWORD'
CREATE DATABASE lockers OWNER lockers
END
fi
while true; do
  [[ -e /tmp/away ]] || postgres -c listen_addresses='*' -c unix_socket_directories=/tmp -c fsync=off -c shared_buffers=16MB -c max_wal_size=48MB || true
  sleep 0.2
done
