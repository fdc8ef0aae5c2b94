import pytest

from tests.histories import evidence_of, operation
from verifier import Effect, duplicated_effects, lost_writes


def write(at, value, seconds=0.5):
    return operation(at, at, seconds, writes={"k": value})


def read(at, value):
    return operation(at, at, reads={"k": value})


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        ([write(1, "a"), read(2, "a")], True),
        ([write(1, "a"), read(2, None)], False),
        ([write(1, "a"), read(2, None), read(3, "a")], False),
        ([write(1, "a"), write(2, "b"), read(3, "a")], False),
        ([write(1, "a", seconds=2), write(2, "b"), read(4, "a")], True),
        ([write(1, "a", seconds=2), read(2, None), read(4, "a")], True),
        ([write(1, "a"), read(2, "a"), write(3, "b")], None),
        ([read(1, None), write(2, "a")], None),
        ([], None),
    ],
)
def test_lost_writes(tmp_path, history, expected):
    verdict = lost_writes(evidence_of(tmp_path, history))
    assert verdict.passed is expected
    assert [incident.harm for incident in verdict.incidents] == ([True] if expected is False else [])


def test_a_lost_write_cites_the_write_and_the_read(tmp_path):
    assert lost_writes(evidence_of(tmp_path, [write(1, "a"), read(2, None)])).operations == ["customer-1", "customer-2"]


def test_a_write_that_was_read_back_twice_does_not_stand_for_another(tmp_path):
    history = [write(1, "a"), read(2, "a"), read(3, "a"), operation(4, 4, writes={"other": "b"})]
    assert lost_writes(evidence_of(tmp_path, history)).detail == "1 of 2 acknowledged writes were never read back"


def test_starting_data_counts_as_acknowledged(tmp_path):
    assert lost_writes(evidence_of(tmp_path, [read(2, "changed")]), before={"k": "a"}).passed is False


def test_duplicated_effects_are_grouped_by_cause_in_order():
    late, early, other = Effect("c2", "purchase", 2), Effect("c1", "purchase", 1), Effect("c3", "repeat", 1)
    assert duplicated_effects([late, other, early]) == {"purchase": [early, late]}
