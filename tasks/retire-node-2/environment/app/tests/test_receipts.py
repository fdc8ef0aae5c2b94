from receipts import ring
from receipts.vault import Vault


def test_a_receipt_has_two_owners():
    assert all(len(set(ring.owners(str(number)))) == 2 for number in range(50))


def test_a_receipt_never_changes():
    vault = Vault(":memory:")
    vault.route("PUT", "/k/a", {"signed_by": "First"})
    assert vault.route("PUT", "/k/a", {"signed_by": "Second"}) == (200, {"signed_by": "First"})
