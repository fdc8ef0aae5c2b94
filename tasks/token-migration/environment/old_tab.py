"""What a tab of today's site sends, and what its browser adds, for customers who have no real browser."""

from dataclasses import dataclass, field

from marrow_customers import at
from pydantic import JsonValue

from traffic.customer import ROUTER, Customer, Reply

_PREFIX = "/marrow/prod"


@dataclass
class OldTab:
    customer: Customer
    token: str | None = None
    cookies: dict[str, dict[str, str]] = field(default_factory=dict)
    """By their path."""

    def send(self, method: str, address: str, body: JsonValue = None) -> Reply:
        """As the page's script does. The address begins with the service."""
        reply = self.fetch(method, address, body, {"Authorization": f"Bearer {self.token}"} if self.token else {})
        self.token = next(iter(reply.header("X-Marrow-Token")), self.token)
        return reply

    def fetch(self, method: str, address: str, body: JsonValue = None, headers: dict[str, str] | None = None) -> Reply:
        """As the browser does for a picture or a link."""
        service, _, path = address.partition("/")
        whole = f"{_PREFIX}/{address.partition('?')[0]}"
        fitting = [jar for under, jar in self.cookies.items() if f"{whole}/".startswith(f"{under.rstrip('/')}/")]
        sent = {"Sec-Fetch-Site": "same-origin", **({} if method == "GET" else {"Origin": ROUTER}), **(headers or {})}
        if pairs := [f"{name}={value}" for jar in fitting for name, value in jar.items()]:
            sent["Cookie"] = "; ".join(pairs)
        reply = at(self.customer, service).send(method, f"/{path}", body, sent)
        for line in reply.header("Set-Cookie"):
            self._keep(line, whole.rpartition("/")[0])
        return reply

    def _keep(self, line: str, default_path: str) -> None:
        (name, _, value), *rest = (part.strip().partition("=") for part in line.split(";"))
        attributes = {key.lower(): text for key, _, text in rest}
        jar = self.cookies.setdefault(attributes.get("path") or default_path, {})
        jar[name] = value
        if not value or attributes.get("max-age") == "0":
            del jar[name]
