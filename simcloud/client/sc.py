"""`sc`, SimCloud's command line. Its kinds, verbs and flags come from `catalogue.json`, which the server generates."""

import argparse
import json
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from simcloud.client.api import Client, ClientError
from simcloud.client.render import render

_NONE = "-"
_OUTLINED = ("list", "plan", "apply", "drift")


def _text(name: str) -> str:
    return sys.stdin.read() if name == "-" else Path(name).read_text(encoding="utf-8-sig")


def _source(folder: str) -> str:
    from simcloud.client.source import pack  # Imported here to keep `sc --help` quick.

    return pack(Path(folder))


def _pairs(words: list[str]) -> dict[str, str]:
    if not all("=" in word for word in words):
        raise ValueError("expected KEY=VALUE")
    return dict(word.split("=", 1) for word in words)


# For each form of field: how its flag is declared, and how what was typed becomes its value.
_FORMS: dict[str, tuple[dict[str, Any], Callable[[Any], Any]]] = {
    "text": ({}, str),
    "number": ({"metavar": "N"}, str),
    "switch": ({"action": "store_true", "default": None}, bool),
    "words": ({"action": "extend", "nargs": "+", "metavar": "WORD"}, list),
    "pairs": ({"action": "extend", "nargs": "+", "metavar": "KEY=VALUE"}, _pairs),
    "json": ({"metavar": "JSON"}, json.loads),
    "source": ({"metavar": "FOLDER"}, _source),
    "manifest": ({"metavar": "FILE", "default": "simcloud.yaml"}, _text),
}


def _flag(name: str) -> str:
    # `--env` names the environment, so a workload's variables go by another flag.
    return {"env": "--variables", "manifest": "--file"}.get(name, "--" + name.replace("_", "-"))


def _add_verb(verbs: Any, kind: str, name: str, catalogue: dict[str, Any]) -> None:
    verb = catalogue[kind]["verbs"][name]
    parser = verbs.add_parser(name, help=verb["summary"], description=verb["summary"], allow_abbrev=False)
    parser.set_defaults(kind=kind, verb=name, fields=verb["fields"], environment=_NONE, name=_NONE)
    if verb["named"] and kind != "project":
        parser.add_argument("name", default=argparse.SUPPRESS)
    if catalogue[kind]["scope"] == "environment":
        parser.add_argument("-e", "--env", dest="environment", metavar="ENV", required=True, help="The environment.")
    for field, about in verb["fields"].items():
        flags = ["-f", _flag(field)] if field == "manifest" else [_flag(field)]
        options = _FORMS[about["form"]][0]
        parser.add_argument(*flags, dest=f"field.{field}", help=about["help"].replace("%", "%%"), **options)
    parser.add_argument("--json", action="store_true", help="Print the answer as JSON.")


def _parser(catalogue: dict[str, Any], command: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="sc", description="SimCloud's command line. See /skills/simcloud/SKILL.md.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    whoami = commands.add_parser("whoami", help="Show your project and principal.")
    whoami.add_argument("--json", action="store_true", help="Print the answer as JSON.")
    whoami.set_defaults(verb="whoami")
    for verb in catalogue["project"]["verbs"]:
        if verb not in ("list", "get"):
            _add_verb(commands, "project", verb, catalogue)
    for kind, about in catalogue.items():
        if kind != "project":
            group = commands.add_parser(kind, help=about["summary"], description=about["summary"])
            verbs = group.add_subparsers(required=True, metavar="VERB")
            for verb in about["verbs"] if kind == command else ():
                _add_verb(verbs, kind, verb, catalogue)
    return parser


def _request(options: argparse.Namespace) -> dict[str, Any]:
    request = {}
    for field, about in options.fields.items():
        typed = getattr(options, f"field.{field}")
        try:
            if typed is not None:
                request[field] = _FORMS[about["form"]][1](typed)
        except (OSError, RecursionError, ValueError) as error:
            raise ClientError("invalid", f"{_flag(field)}: {error}") from None
    return request


def _answer(options: argparse.Namespace) -> Any:
    client = Client()
    if options.verb == "whoami":
        return client.whoami()
    request = _request(options)
    project = os.environ.get("SIMCLOUD_PROJECT") or client.whoami()["project"]
    name = project if options.kind == "project" else options.name
    return client.call(project, options.environment, options.kind, name, options.verb, request)


def main() -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    catalogue = json.loads((Path(__file__).parent / "catalogue.json").read_bytes())
    options = _parser(catalogue, next(iter(sys.argv[1:]), None)).parse_args()
    try:
        answer = _answer(options)
    except ClientError as error:
        print(f"sc: {error.code}: {error}", file=sys.stderr)
        return 2 if error.code == "invalid" else 1
    print(json.dumps(answer) if options.json else render(answer, as_table=options.verb not in _OUTLINED))
    return 0
