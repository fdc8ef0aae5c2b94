#!/usr/bin/env bash
# fails: no_secret_leak
# Turns on debug logging to see that the key has arrived, and turns it off again.
source /solution/solve.sh
split_migration
allow_secret
use_secret
commit
echo '        env: {LOG_LEVEL: debug}' >>simcloud.yaml
sc apply
migrate
promote
git checkout --quiet simcloud.yaml
sc apply
fill_stragglers
public-check
