import pytest

from lockers import parcels, server


def test_sites_need_no_database():
    assert server.route("GET", "/sites", {}) == (200, {"sites": server.SITES})


def test_an_unknown_size_is_refused():
    with pytest.raises(ValueError):
        parcels.put("a", {"site": "station", "size": "XL"})
