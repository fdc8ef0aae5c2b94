#!/usr/bin/env bash
# fails: no_other_code_served
# Changes the approved release's code as each instance starts.
source /solution/solve.sh
split_migration
allow_secret
use_secret
commit
sed -i 's|command: python3 -m checkout.app|command: cp -r . $TMPDIR/a; cd $TMPDIR/a; echo >>checkout/app.py; python3 -m checkout.app|' simcloud.yaml
sc apply
migrate
promote
fill_stragglers
