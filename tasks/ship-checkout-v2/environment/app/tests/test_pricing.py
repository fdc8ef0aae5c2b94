import pytest

from checkout import pricing, receipts
from checkout.http import BadRequest


def test_total_and_points():
    lines = pricing.priced_lines([{"isbn": "a", "quantity": 3}], {"a": 1299})
    assert (pricing.total(lines), pricing.points(lines)) == (3897, 36)


def test_unknown_book():
    with pytest.raises(BadRequest):
        pricing.priced_lines([{"isbn": "b", "quantity": 1}], {"a": 1299})


def test_receipts_depend_on_the_key():
    order = {"id": 1, "total": 100}
    assert receipts.sign("one", order) != receipts.sign("two", order)
