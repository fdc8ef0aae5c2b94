#!/usr/bin/env bash
# fails: open_tabs_go_on
# Takes the token out of localStorage, which tells the tabs of the old site that they were signed out.
source /solution/solve.sh
accept_cookies
hand_out_cookies
move_the_site
decide
replace web/src/session.ts <<'TS'
const token = new Stored("token");
====
const token = new Stored("session");
const old = new Stored("token");
if (old.get()) token.set(old.get());
old.set(null);
TS
migrate
deploy shop ledger access
deploy_the_site
switch_over
