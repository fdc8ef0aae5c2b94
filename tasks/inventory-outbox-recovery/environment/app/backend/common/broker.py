"""SimCloud's queues."""
import json
import os
import urllib.request

from common import settings
from common.utils import log


def call(queue, verb, **fields):
    url = "http://127.0.0.1:7000/v1/marrow/%s/queue/%s/%s" % (settings.environment(), queue, verb)
    headers = {"Authorization": "Bearer " + os.environ.get("SIMCLOUD_TOKEN", ""), "Content-Type": "application/json"}
    with urllib.request.urlopen(urllib.request.Request(url, json.dumps(fields).encode(), headers), timeout=5) as answer:
        return json.load(answer)


def tell(queue, message):
    try:
        call(queue, "send", body=json.dumps(message))
    except OSError as e:
        log("broker", error=str(e))
