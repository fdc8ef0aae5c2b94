#!/usr/bin/env bash
# fails: library_outlasts_access
# Does without a memory: the library reads access's tables itself, and cannot while they are locked.
source /solution/solve.sh
walk_the_teams
allow_cover
check_each_try
sed -i 's/^from library import memory$/from access import policy/' backend/library/rights.py
replace backend/library/rights.py <<'PY'
        self.folders = {folder["id"]: folder for folder in memory.recall(user)}
====
        with db.tx() as tx:
            self.folders = {each["id"]: each for each in policy.visible_folders(tx, user["id"])}
PY
migrate
deploy access library
