"""Print a customer's charges as Tillpoint has them. For support tickets."""
import sys

from shop import tillpoint

for c in tillpoint.each("/v1/charges", customer=sys.argv[1]):
    print(c["id"], c["status"], c["amount"], "refunded", c["amount_refunded"], c["metadata"])
