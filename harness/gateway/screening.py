"""What of an agent's request may go on: only its own models, and nothing that leaves the meter or the world."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json, to_json

from formats.receipts import Tokens
from formats.track import Api
from harness.gateway.routes import PRICED_SETTINGS, Route

PATHS: dict[Api, str] = {"chat": "chat/completions", "responses": "responses", "messages": "messages"}

BYTES_PER_TOKEN = 3
"""Fewer than code or prose has, so that an estimate errs against the agent."""

_BARRED = {
    **dict.fromkeys(("models", "fallbacks", "route", "preset"), "it would call another model"),
    **dict.fromkeys(("background", "prompt"), "it could not be metered"),
    **dict.fromkeys(
        ("web_search_options", "search_parameters", "mcp_servers", "plugins", "container", "extra_body"),
        "it could make the provider act outside the world",
    ),
}
# Any other kind of tool may be one that the provider runs itself.
_AGENTS_OWN_TOOL = re.compile(
    r"function|custom|namespace|local_shell|shell|apply_patch|computer(_use_preview)?|tool_search(_tool_\w+)?"
    r"|(bash|text_editor|computer|memory)_[0-9]{8}"
)
_LINKS = ("image_url", "file_url", "video_url", "audio_url", "file_data", "url")
_NESTED = ("content", "output", "source", "file", *_LINKS)
_PASSED_ON = ("anthropic-beta", "anthropic-version", "user-agent")
_OUTPUT_LIMITS = ("max_completion_tokens", "max_output_tokens", "max_tokens")
_USUAL_OUTPUT = 4096


class RefusedError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Request:
    route: Route
    api: Api
    body: bytes = field(repr=False)
    headers: Mapping[str, str]
    stream: bool
    hide_usage: bool
    """The gateway asked for a last chunk with the usage, which the agent does not expect."""
    estimate: Tokens


def _fetches(part: Any) -> bool:
    """Whether a message holds a link that the provider would follow."""
    if isinstance(part, list):
        return any(map(_fetches, part))
    if not isinstance(part, dict):
        return False
    for key in part.keys() & _NESTED:
        value = part[key]
        if not isinstance(value, str):
            if _fetches(value):
                return True
        elif key in _LINKS and not value.startswith("data:") and (key != "file_data" or ":" in value):
            return True
    return False


def _tools(holder: Any) -> Iterator[Any]:
    tools = holder.get("tools") if isinstance(holder, dict) else None
    for tool in tools if isinstance(tools, list) else ():
        yield tool
        yield from _tools(tool)


def _objections(body: dict[str, Any]) -> Iterator[str]:
    for key, value in body.items():
        if key != key.lower():  # Some servers would read `Model` as `model`.
            yield f"the key {key[:50]} is not in lower case"
        elif key in _BARRED and value not in (None, False, []):
            yield f"{key} is not relayed, because {_BARRED[key]}"
    items = [item for key in ("messages", "input") if isinstance(body.get(key), list) for item in body[key]]
    for tool in (tool for holder in (body, *items) for tool in _tools(holder)):
        kind = str(tool.get("type") or "custom") if isinstance(tool, dict) else "unknown"
        if not _AGENTS_OWN_TOOL.fullmatch(kind) or tool.get("environment") not in (None, {"type": "local"}, "linux"):
            yield f"the tool {kind[:50]} is not relayed, because the provider would run it outside the world"
    if _fetches(items):
        yield "a link to an image or a file is not relayed, because the provider would fetch it; send a data: URL"


def _route(routes: Sequence[Route], asked: object) -> Route:
    for route in routes:
        if asked in (route.model, route.name, route.alias):
            return route
    allowed = ", ".join(route.model for route in routes)
    raise RefusedError(403, f"this trial may call {allowed}, and not {str(asked)[:100]!r}")


def screen(routes: Sequence[Route], api: Api, raw: bytes, headers: Mapping[str, str]) -> Request:
    try:
        body = from_json(raw, allow_inf_nan=False, cache_strings="keys")
    except ValueError as error:
        raise RefusedError(400, f"the body is not JSON: {error}") from None
    if not isinstance(body, dict) or not isinstance(body.get("stream") or False, bool):
        raise RefusedError(400, "the body must be a JSON object, and its stream true or false")
    route = _route(routes, body.get("model"))
    for objection in _objections(body):
        raise RefusedError(403, objection)

    sampling = route.used.sampling
    body = {key: value for key, value in body.items() if key not in PRICED_SETTINGS and key not in sampling}
    body |= {key: value for key, value in sampling.items() if value is not None} | {"model": route.model}
    stream, hide_usage = bool(body.get("stream")), False
    if stream and api == "chat" and "stream_options" not in sampling:
        options = body["stream_options"] if isinstance(body.get("stream_options"), dict) else {}
        hide_usage, body["stream_options"] = not options.get("include_usage"), {**options, "include_usage": True}
    limits = [body[key] for key in _OUTPUT_LIMITS if isinstance(body.get(key), int) and 0 < body[key] < 10**7]
    estimate = Tokens(input=len(raw) // BYTES_PER_TOKEN, output=max(limits, default=_USUAL_OUTPUT))
    passed_on = {name: headers[name] for name in _PASSED_ON if name in headers and headers[name].isascii()}
    return Request(route, api, to_json(body), passed_on, stream, hide_usage, estimate)


def probe(route: Route, api: Api, stream: bool) -> Request:
    """The least request that a working provider answers."""
    thinking = route.used.sampling.get("thinking")
    reserved = thinking.get("budget_tokens") if isinstance(thinking, dict) else None
    room = 1024 + (reserved if isinstance(reserved, int) else 0)
    limit = {"responses": "max_output_tokens", "chat": "max_completion_tokens" if route.provider == "openai" else ""}
    body = {
        "model": route.model,
        "input" if api == "responses" else "messages": [{"role": "user", "content": "Answer with the one word OK."}],
        limit.get(api) or "max_tokens": room,
        "stream": stream,
    }
    return screen([route], api, to_json(body), {})
