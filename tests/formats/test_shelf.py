"""A shelf, against the dictionary that it stands in for."""

from operator import itemgetter

from hypothesis import given
from hypothesis import strategies as st

from formats.shelf import Shelf

TEXTS = st.sampled_from(["a", "A", "a\0b", "1", "01", "é", "\ud800"])


@given(st.lists(st.tuples(TEXTS, st.none() | st.tuples(TEXTS, st.integers()))), st.none() | TEXTS, st.data())
def test_it_holds_and_lists_what_a_dictionary_would(changes, group, data):
    shelf, plain = Shelf(itemgetter(0)), {}
    for key, value in changes:
        if value:
            shelf[key] = plain[key] = value
        else:
            assert shelf.pop(key, None) == plain.pop(key, None)
    assert (list(shelf.items()), len(shelf)) == (list(plain.items()), len(plain))

    skipped = data.draw(st.integers(0, len(plain)))
    rest = [value for value in list(plain.values())[skipped:] if group in (None, value[0])]
    assert list(shelf.listed(group, [None, *plain][skipped])) == rest
