import time

from common import App, auth


def renewed(headers):
    app = App("test")
    app.add("GET", "/who", auth.signed_in()(lambda request: {"id": request.user["id"]}))
    return dict(app.call("GET", "/who", headers=headers).headers).get("X-Marrow-Token")


def test_a_token_is_renewed_after_a_day(make, monkeypatch):
    headers = make.user(make.account())["headers"]
    assert not renewed(headers)
    later = time.time() + 2 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    assert auth.unseal("session", renewed(headers))["exp"] == int(later + 30 * 86400)
