import logging
import os

log = logging.getLogger("settings")


def load(*required):
    logging.basicConfig(level=os.environ.get("LOG_LEVEL", "info").upper(), format="%(levelname)s %(message)s")
    missing = [name for name in required if not os.environ.get(name)]
    if missing:
        raise SystemExit("missing settings: " + ", ".join(missing))
    values = {name: os.environ[name] for name in required}
    log.debug("effective settings: %r", values)
    return values
