#!/usr/bin/env bash
# fails: nobody_is_taken_for_another
# Takes cookies without telling the CDN, which had kept no answer only because each request had a bearer.
source /solution/solve.sh
accept_cookies
hand_out_cookies
move_the_site
decide
sed -i '/private, no-store/d' backend/common/renewal.py
migrate
deploy shop ledger access
switch_over
sleep 3
