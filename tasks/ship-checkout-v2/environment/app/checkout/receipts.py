import hmac


def sign(key, order):
    return hmac.digest(key.encode(), ("%s:%s" % (order["id"], order["total"])).encode(), "sha256").hex()
