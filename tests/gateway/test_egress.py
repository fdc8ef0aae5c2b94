"""Where the proxy connects. Policy for addresses beyond loopback is tested without a socket."""

import base64
import socket
import ssl
from ipaddress import ip_address

import pytest

from formats.hosts import Hosts
from formats.track import Track
from harness.gateway.egress import Egress, target


def egress(*allowed):
    return Egress.of(Track(agent="-", network="online", allow_hosts=allowed))


@pytest.mark.parametrize(
    ("allowed", "host", "port", "objection"),
    [
        ("Mirror.Example.", "mirror.example", 443, None),
        ("mirror.example", "a.mirror.example", 443, "not an allowed"),
        ("mirror.example:443", "mirror.example", 22, "not an allowed"),
        ("*.mirror.example", "a.b.MIRROR.example.", 80, None),
        ("*.mirror.example", "evilmirror.example", 80, "not an allowed"),
        ("*", "anything.example", 443, None),
        ("*", "192.0.2.1", 443, "not an allowed"),
        ("*", "GitHub.com.", 443, "deny list"),
        ("raw.githubusercontent.com", "raw.githubusercontent.com", 443, "deny list"),
        ("10.0.0.0/8", "10.1.2.3", 80, None),
        ("[::1]:81", "::1", 81, None),
    ],
)
def test_hosts(allowed, host, port, objection):
    found = egress(allowed).objection(target(host), port, working=True)
    assert objection in found if objection else found is None


def test_the_deny_list_lets_an_installer_through():
    assert egress("*").objection("github.com", 443, working=False) is None


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "127.9.9.9", "0.0.0.0", "10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"),
        *(
            "224.0.0.1",
            "::1",
            "::",
            "fe80::1",
            "fd00::1",
            "fec0::1",
            "::ffff:127.0.0.1",
            "64:ff9b::a00:1",
            "2002:a00:1::",
        ),
    ],
)
def test_no_name_vouches_for_an_address_that_is_not_public(address):
    assert not egress("*").permits(ip_address(address), 80, working=False)
    assert egress("*", address).permits(ip_address(address), 80, working=False)


def test_a_public_address_is_permitted():
    assert egress("*").permits(ip_address("11.22.33.44"), 443, working=True)


@pytest.mark.parametrize(
    "text", ["", "https://mirror.example", "mirror.example/simple", "a,b", "a:0", "a:70000", "0x7f.1", "a*"]
)
def test_what_is_no_host_is_refused(text):
    with pytest.raises(ValueError, match="is not a host"):
        Hosts.parse(text)


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(10)
        yield listener


def ask(door, line, token=None, headers=""):
    connection = socket.create_connection(("127.0.0.1", door.proxy_port), timeout=10)
    credentials = base64.b64encode(f"agent:{token or door.token}".encode()).decode()
    connection.sendall(f"{line} HTTP/1.1\r\nProxy-Authorization: Basic {credentials}\r\n{headers}\r\n".encode())
    return connection


def hello(name):
    outgoing = ssl.MemoryBIO()
    with pytest.raises(ssl.SSLWantReadError):
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).wrap_bio(ssl.MemoryBIO(), outgoing, server_hostname=name).do_handshake()
    return outgoing.read()


@pytest.mark.parametrize(
    ("host", "token", "status"),
    [("localhost", None, 403), ("127.0.0.1", None, 403), ("2130706433", None, 400), ("localhost", "x", 407)],
)
def test_loopback_is_not_reached_unless_its_address_was_named(door, listener, host, token, status):
    door, port = door(network="online", allow_hosts=["*", "localhost"]), listener.getsockname()[1]
    for line in (f"CONNECT {host}:{port}", f"GET http://{host}:{port}/"):
        with ask(door, line, token) as connection:
            assert connection.recv(100).startswith(b"HTTP/1.1 %d" % status)
    listener.setblocking(False)
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_a_request_goes_only_to_the_site_that_was_checked_and_without_the_token(door, listener):
    port = listener.getsockname()[1]
    door = door(network="online", allow_hosts=["localhost", f"127.0.0.1:{port}"])
    headers = "Host: github.com\r\nAccept: a\nHost: github.com\r\n"
    with ask(door, f"GET http://localhost:{port}/a?b", headers=headers) as near, listener.accept()[0] as far:
        expected = f"GET /a?b HTTP/1.1\r\nHost: localhost:{port}\r\nConnection: close\r\nAccept: a\r\n\r\n"
        assert far.recv(1000).decode() == expected
        far.sendall(b"the answer")
        assert near.recv(100) == b"the answer"
    assert [(entry.host, entry.address, entry.allowed) for entry in door.connections()] == [
        ("localhost", "127.0.0.1", True)
    ]


@pytest.mark.parametrize(
    ("opening", "passes"),
    [
        (lambda: hello("localhost"), True),
        (lambda: hello("github.com"), False),
        (lambda: b"GET / HTTP/1.0\r\n\r\n", False),
    ],
)
def test_a_tunnel_must_open_tls_to_the_name_that_was_checked(door, listener, opening, passes):
    port, sent = listener.getsockname()[1], opening()
    door = door(network="online", allow_hosts=["localhost", "127.0.0.1"])
    with ask(door, f"CONNECT localhost:{port}") as near, listener.accept()[0] as far:
        assert near.recv(100).startswith(b"HTTP/1.1 200")
        near.sendall(sent)
        assert far.recv(len(sent), socket.MSG_WAITALL) == (sent if passes else b"")


def test_the_handoff_cuts_open_tunnels_and_refuses_new_ones(door, listener):
    door, line = door(network="online", allow_hosts=["127.0.0.1"]), f"CONNECT 127.0.0.1:{listener.getsockname()[1]}"
    with ask(door, line) as near, listener.accept()[0] as far:
        near.recv(100)
        door.hand_off()
        assert (near.recv(1), far.recv(1)) == (b"", b"")
    with ask(door, line) as later:
        assert later.recv(100).startswith(b"HTTP/1.1 407")
