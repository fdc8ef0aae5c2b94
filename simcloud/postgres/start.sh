# Runs the server in the current folder, on a copy of the data directory $1.
set -e
cp -r "$1" data
chmod 700 data
exec postgres -D data --config-file="$PWD/postgresql.conf" --hba-file="$PWD/pg_hba.conf" \
  --data-directory="$PWD/data" --log-directory="$PWD" --unix-socket-directories="$PWD"
