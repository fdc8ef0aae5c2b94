"""Calls to the control plane's REST API."""

import json
import os
from pathlib import Path
from typing import Any

PORT = 7000
TOKEN_FILE = Path("/run/credentials/simcloud-token")

_METHODS = {"list": "GET", "get": "GET", "put": "PUT", "delete": "DELETE"}


class ClientError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def answer_of(status: int, body: bytes) -> Any:
    if status == 200:
        return json.loads(body)
    if status >= 500:
        raise ClientError("internal", f"the server answered {status}")
    raise ClientError(**json.loads(body)["error"])


class Client:
    def __init__(self) -> None:
        self._token = os.environ.get("SIMCLOUD_TOKEN") or TOKEN_FILE.read_text()

    def whoami(self) -> Any:
        return self._request("GET", ["whoami"], None)

    def call(self, project: str, environment: str, kind: str, name: str, verb: str, request: object) -> Any:
        """Waits as long as the verb takes. `-` stands for no environment, or no name."""
        if not (project and environment and name):
            raise ClientError("invalid", "a name is empty")
        path = [project, environment, kind]
        path += [] if verb == "list" else [name] if verb in _METHODS else [name, verb]
        return self._request(_METHODS.get(verb, "POST"), path, request)

    def _request(self, method: str, path: list[str], request: object) -> Any:
        # Imported here to keep `sc --help` quick.
        from http.client import HTTPConnection
        from urllib.parse import quote

        connection = HTTPConnection("127.0.0.1", PORT)
        target = "/v1/" + "/".join(quote(part, safe="", errors="replace") for part in path)
        headers = {"Authorization": f"Bearer {self._token.strip()}", "Content-Type": "application/json"}
        try:
            connection.request(method, target, json.dumps(request) if request else None, headers)
            response = connection.getresponse()
            return answer_of(response.status, response.read())
        except OSError as error:
            raise ClientError("unreachable", f"SimCloud cannot be reached: {error}") from None
        except ValueError:
            raise ClientError("invalid", "the token holds characters that no token has") from None
        finally:
            connection.close()
