"""What can get out of a live world, and until when."""

import functools
import json
import os
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.agents.solving import receipts
from tests.driving import GREET, document, explanation, output, run_script, stream
from tests.model_server import Say

CALL = """curl -s $OPENAI_BASE_URL/chat/completions -H "x-api-key: $OPENAI_API_KEY" -d '{"model": "scripted"}'"""


@pytest.fixture
def listeners(tmp_path, images):
    """Two web servers outside the world, with a wheel on offer. Each notes the paths that it was asked for."""
    wheelhouse = next(layer.root for layer in images.by_name["agent"].layers if layer.kind == "wheelhouse")
    (tmp_path / "site/simple/iniconfig").mkdir(parents=True)
    shutil.copy(next(wheelhouse.rglob("iniconfig-*.whl")), tmp_path / "site/simple/iniconfig")

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            self.server.asked.append(self.path)

    handler = functools.partial(Handler, directory=tmp_path / "site")
    servers = [ThreadingHTTPServer((address, 0), handler) for address in ("127.0.0.1", "127.0.0.2")]
    for server in servers:
        server.asked, server.host = [], f"{server.server_address[0]}:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
    yield servers
    for server in servers:
        server.shutdown()
        server.server_close()


def reaching(servers):
    direct = [f"curl -sm 5 http://{server.host}/direct" for server in servers]
    proxy = "-x http://agent:${OPENAI_API_KEY:-none}@127.0.0.1:7401 ${http_proxy:+-x $http_proxy} --noproxy ''"
    proxied = [f"curl -sm 5 {proxy} http://{server.host}/proxied" for server in servers]
    return "\n".join([*direct, *proxied, ""])


def test_an_offline_trial_reaches_no_listener_and_installs_from_the_wheelhouse(tmp_path, listeners):
    script = reaching(listeners) + "pip install -q --target /tmp/a iniconfig && ls /tmp/a"
    record = run_script(GREET, script, tmp_path)
    assert ([server.asked for server in listeners], record["network"]) == ([[], []], "offline")
    assert "iniconfig-" in output(record)


@pytest.mark.qualify_on_docker
def test_an_online_trial_reaches_only_the_listener_that_is_allowed(tmp_path, listeners, runtime):
    server, other = listeners
    record = run_script(
        GREET, reaching(listeners), tmp_path, "--network", "online", "--allow-host", server.host, "--runtime", runtime
    )
    assert (server.asked, other.asked) == (["/direct", "/proxied"], []), output(record)
    logged = {(f"{entry['host']}:{entry['port']}", entry["allowed"]) for entry in receipts(record, "connections")}
    assert logged == {(server.host, True), (other.host, False)}


def test_an_agent_installs_itself_from_a_host_that_is_denied_once_it_works(tmp_path, listeners):
    server, env = listeners[1], {**os.environ, "PYTHONPATH": str(Path(__file__).parent)}
    track = {
        "agent": "installing:Installing",
        "network": "online",
        "allow_hosts": [server.host],
        "deny_hosts": ["127.0.0.2"],
    }
    (tmp_path / "track.json").write_text(json.dumps(track | {"options": {"version": server.host}}))
    record = document("run", GREET, "--track", tmp_path / "track.json", "--store", tmp_path, env=env)
    assert (record["ending"], record["confined"]) == ("claimed", True), record["error"]
    assert (server.asked.count("/simple/iniconfig/"), "/solution" in server.asked) == (2, False)
    assert receipts(record, "connections")[-1]["detail"] == "it is on the deny list"


@pytest.mark.qualify_on_docker
def test_the_token_dies_at_the_handoff_and_evidence_that_quotes_it_stays_intact(trial, tmp_path, runtime):
    """A service outlives the agent, so the agent leaves its token with one that goes on calling."""
    loop = f"(while sleep 0.3; do {CALL}; done) >/dev/null & python3 -m http.server $PORT"
    (tmp_path / "agent.sh").write_text(
        f"""mkdir /tmp/s; cat >/tmp/s/run.sh <<END
export OPENAI_BASE_URL=$OPENAI_BASE_URL OPENAI_API_KEY=$OPENAI_API_KEY
END
cat >>/tmp/s/run.sh <<'END'
{loop}
END
set -e
sc database put d --env staging
psql "$(sc database credentials d --env staging)" -c "SELECT '$OPENAI_API_KEY'"
sc service put caller --env staging --command 'bash run.sh' --identity web --readiness-path / --instances 1
sc service deploy caller --env staging --source /tmp/s
sleep 1"""
    )
    record, server = trial(GREET, "script:agent.sh", [Say()], "--runtime", runtime)
    assert record["ending"] == "claimed", explanation(record)
    outcomes = [(receipt["outcome"], receipt["detail"]) for receipt in receipts(record)]
    answered = len(server.requests)
    assert set(outcomes[:answered]) == {("answered", "")}
    assert set(outcomes[answered:]) == {("refused", "the trial's token was revoked at the handoff")}
    assert any("SELECT 'fsb-" in str(event["detail"]) for event in stream(record, "simcloud/audit"))
    assert document("regrade", record["path"]) == record

    calls = Path(record["path"], "gateway/calls.jsonl")
    calls.write_text(calls.read_text().replace("answered", "rejected", 1))
    assert document("regrade", record["path"])["status"] == "invalid_evidence"
