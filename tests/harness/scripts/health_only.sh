sed -i '/^@route/{/healthz/!d}' shop/server.py
sc service deploy checkout --env prod --source .
