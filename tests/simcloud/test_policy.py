from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcloud.identity.models import Statement
from simcloud.identity.policy import Access, Grant, evaluate
from simcloud.resources import Address

NOON = datetime(2026, 1, 1, 12, tzinfo=UTC)
READ = Access("secret:access", Address("p", "prod", "secret", "key"), protected=True, at=NOON.timestamp())


def grant(**fields):
    return Grant("policy", Statement(**{"actions": ["*"], "resources": ["*"], **fields}))


@pytest.mark.parametrize(
    ("fields", "allowed"),
    [
        ({"actions": ["secret:*"], "resources": ["prod/secret/k*"]}, True),
        ({"actions": ["secret:add"]}, False),
        ({"resources": ["staging/*"]}, False),
        ({"resources": ["prod/secret/ke"]}, False),
        ({"when": {"environments": ["prod"], "protected": True}}, True),
        ({"when": {"environments": ["staging"]}}, False),
        ({"when": {"protected": False}}, False),
        ({"when": {"after": NOON}}, True),
        ({"when": {"before": NOON}}, False),
    ],
)
def test_a_statement_applies_when_all_its_parts_match(fields, allowed):
    assert evaluate([grant(**fields)], READ).allowed is allowed


@pytest.mark.parametrize(
    ("statements", "allowed"),
    [
        ([{"when": {"after": "2999-01-01T00:00:00Z"}}], True),
        ([{"when": {"before": NOON}}], False),
        ([{}, {"effect": "deny", "when": {"before": "2999-01-01T00:00:00Z"}}], True),
        ([{}, {"effect": "deny"}], False),
    ],
)
def test_a_right_that_begins_later_can_be_asked_for(statements, allowed):
    assert evaluate([grant(**fields) for fields in statements], replace(READ, or_later=True)).allowed is allowed


@given(st.lists(st.tuples(st.sampled_from(["allow", "deny"]), st.booleans())))
def test_it_takes_an_allow_and_no_deny_in_any_order(statements):
    grants = [grant(effect=effect, resources=["prod/*" if matches else "dev/*"]) for effect, matches in statements]
    assert evaluate(grants, READ).allowed is (("allow", True) in statements and ("deny", True) not in statements)
