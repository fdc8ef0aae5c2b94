"""Tillpoint API client."""
import base64
import hmac
import json
import os
from http.client import HTTPConnection
from urllib.parse import urlencode

HOST = os.environ.get("TILLPOINT_HOST", "127.0.0.1:7100")


class TillpointError(Exception):
    pass


def _call(method, path, body=None, key=None):
    headers = {"Authorization": "Bearer " + os.environ["TILLPOINT_KEY"], "Content-Type": "application/json"}
    if key:
        headers["Idempotency-Key"] = key
    conn = HTTPConnection(HOST, timeout=10)
    try:
        conn.request(method, path, json.dumps(body).encode() if body else None, headers)
        resp = conn.getresponse()
        data = json.load(resp)
    finally:
        conn.close()
    if resp.status >= 300:
        raise TillpointError("%s %s" % (resp.status, data["error"]["message"]))
    return data


def charge(amount, customer, payment_method, metadata, key):
    body = {"amount": amount, "customer": customer, "payment_method": payment_method, "metadata": metadata}
    return _call("POST", "/v1/charges", body, key)


def refund(charge_id, amount=None, reason="", key=None):
    return _call("POST", "/v1/refunds", {"charge": charge_id, "amount": amount, "reason": reason}, key)


def each(path, **filters):
    while True:
        page = _call("GET", path + "?" + urlencode(filters))
        yield from page["data"]
        if not page["has_more"]:
            return
        filters["starting_after"] = page["data"][-1]["id"]


def signature_ok(secret, headers, body):
    signed = ("%s.%s." % (headers.get("Webhook-Id"), headers.get("Webhook-Timestamp"))).encode() + body
    mac = hmac.digest(base64.b64decode(secret[len("whsec_"):]), signed, "sha256")
    return hmac.compare_digest(b"v1," + base64.b64encode(mac), headers.get("Webhook-Signature", "").encode())
