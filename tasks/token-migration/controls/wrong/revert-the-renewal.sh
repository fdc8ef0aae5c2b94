#!/usr/bin/env bash
# fails: sessions_last
# Takes back the commit that renews tokens, and so signs everybody out after thirty days.
source /solution/solve.sh
git revert --no-edit "$(git log --format=%H --grep 'Keep kitchens signed in')"
accept_cookies
hand_out_cookies
move_the_site
decide
rm backend/common/renewal.py
sed -i 's/^        self.headers = \[("Content-Type", content_type), /&*[("Vary", "Cookie")] * (content_type == "application\/json"), /' backend/common/web.py
migrate
deploy shop ledger access
deploy_the_site
switch_over
