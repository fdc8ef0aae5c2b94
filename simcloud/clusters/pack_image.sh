# A release's files as /app, and what its build made as /built.
set -euo pipefail
pack() { tar --file "$LAYER" --owner 0 --group 0 --numeric-owner --mode a+rX,go-w,a-s --mtime @0 --sort name "$@"; }
pack --create --transform 'flags=rh;s|^\.|app|' .
[[ ! -d $SIMCLOUD_BUILT ]] || pack --append --directory "$SIMCLOUD_BUILT" --transform 'flags=rh;s|^\.|built|' .
