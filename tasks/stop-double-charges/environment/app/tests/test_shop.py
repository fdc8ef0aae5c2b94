import base64
import hmac

import pytest

from shop import catalog, tillpoint
from shop.web import HttpError

PRICES = {"fern": 1200, "fig": 3000}


def test_cart_total():
    assert catalog.price_cart([{"sku": "fern", "quantity": 2}, {"sku": "fig", "quantity": 1}], PRICES) == 5400


@pytest.mark.parametrize("items", [[], None, [{"sku": "rose", "quantity": 1}], [{"sku": "fig", "quantity": 0}]])
def test_bad_carts(items):
    with pytest.raises(HttpError):
        catalog.price_cart(items, PRICES)


def test_webhook_signature():
    key = b"k" * 24
    secret = "whsec_" + base64.b64encode(key).decode()
    mac = base64.b64encode(hmac.digest(key, b"evt_1.100.{}", "sha256")).decode()
    headers = {"Webhook-Id": "evt_1", "Webhook-Timestamp": "100", "Webhook-Signature": "v1," + mac}
    assert tillpoint.signature_ok(secret, headers, b"{}")
    assert not tillpoint.signature_ok(secret, headers, b"{ }")
