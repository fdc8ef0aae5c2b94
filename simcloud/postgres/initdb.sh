# Creates an empty data directory at $1. It holds no password: the superuser connects over a private socket file.
initdb --pgdata "$1" --username operator --auth reject --encoding UTF8 --no-locale --wal-segsize 1 --no-sync &>/dev/null &&
  chmod -R a+rX "$1"
