import zlib

REPLICAS = 3


def owners(receipt):
    first = zlib.crc32(receipt.encode()) % REPLICAS
    return first, (first + 1) % REPLICAS


def url_of(replica):
    return f"http://vault-{replica}.vault.receipts.svc.cluster.local.:7000"
