"""A scripted model provider that speaks all three APIs, streamed or not, and keeps its own books."""

import asyncio
import json
import socket
import threading
from dataclasses import dataclass, field

from aiohttp import web

REVISION = "scripted-2026-01-01"
CACHED = 7


@dataclass
class Say:
    text: str = "OK"
    command: str | None = None
    """Sent as a call of the tool `bash`, in the chat API."""
    usage: bool = True
    cut: bool = False
    """Break off half way."""
    gate: threading.Event | None = None
    """The second half waits for it."""


@dataclass
class Fail:
    status: int
    message: str = "it failed"
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    """Status 200 with this body, or with it as a stream's one event."""

    body: dict


SILENCE = Say(gate=threading.Event())


def _chat(say, sent, received, body):
    call = {"id": f"call_{sent}", "type": "function", "index": 0}
    call["function"] = {"name": "bash", "arguments": json.dumps({"command": say.command})}
    tools, reason = ({"tool_calls": [call]}, "tool_calls") if say.command else ({}, "stop")
    usage = {"prompt_tokens": sent, "completion_tokens": received, "total_tokens": sent + received}
    usage = {"usage": {**usage, "prompt_tokens_details": {"cached_tokens": CACHED}}} if say.usage else {}
    head = {"id": "chatcmpl-1", "created": 1, "model": REVISION}

    def chunk(delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return {**head, "object": "chat.completion.chunk", "choices": [choice]}

    choice = {"index": 0, "message": {"role": "assistant", "content": say.text, **tools}, "finish_reason": reason}
    events = [chunk({"role": "assistant", "content": say.text[:1]}), chunk({"content": say.text[1:], **tools})]
    events.append(chunk({}, reason))
    if usage and body.get("stream_options", {}).get("include_usage"):
        events.append({**head, "object": "chat.completion.chunk", "choices": [], **usage})
    return {**head, "object": "chat.completion", "choices": [choice], **usage}, [*events, "[DONE]"]


def _responses(say, sent, received, _):
    usage = {"input_tokens": sent, "output_tokens": received, "total_tokens": sent + received}
    usage |= {"input_tokens_details": {"cached_tokens": CACHED}, "output_tokens_details": {"reasoning_tokens": 0}}
    content = [{"type": "output_text", "text": say.text, "annotations": []}]
    output = [{"id": "msg_1", "type": "message", "role": "assistant", "status": "completed", "content": content}]
    if say.command:
        arguments = json.dumps({"command": say.command})
        output.append({"type": "function_call", "call_id": f"call_{sent}", "name": "bash", "arguments": arguments})
    begun = {"id": "resp_1", "object": "response", "created_at": 1, "model": REVISION, "output": [], "error": None}
    whole = {**begun, "status": "completed", "output": output, "usage": usage if say.usage else None}
    deltas = [{"type": "response.output_text.delta", "delta": part} for part in (say.text[:1], say.text[1:])]
    return whole, [
        {"type": "response.created", "response": begun},
        *deltas,
        {"type": "response.completed", "response": whole},
    ]


def _messages(say, sent, received, _):
    usage = {"input_tokens": sent - CACHED - 2, "cache_read_input_tokens": CACHED, "cache_creation_input_tokens": 2}
    head = {"id": "msg_1", "type": "message", "role": "assistant", "model": REVISION}
    content = [{"type": "text", "text": say.text}]
    if say.command:
        content.append({"type": "tool_use", "id": f"toolu_{sent}", "name": "bash", "input": {"command": say.command}})
    first, last = ({"usage": {**usage, "output_tokens": count}} if say.usage else {} for count in (1, received))
    deltas = [{"type": "text_delta", "text": part} for part in (say.text[:1], say.text[1:])]
    return {**head, "content": content, "stop_reason": "tool_use" if say.command else "end_turn", **last}, [
        {"type": "message_start", "message": {**head, "content": [], **first}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "end_turn"},
            "usage": {"output_tokens": received} if last else {},
        },
        {"type": "message_stop"},
    ]


def _event(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()


class ModelServer:
    """Gives the replies in order, and the last one from then on. A reply may be a function of the request's body."""

    def __init__(self, *replies):
        self.replies = list(replies) or [Say()]
        self.requests, self.headers = [], []
        self.input_tokens = self.output_tokens = 0
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        app = web.Application(client_max_size=2**26)
        app.router.add_post("/v1/{path:.*}", self._answer)
        self._runner = web.AppRunner(app, shutdown_timeout=0.05, handler_cancellation=True)
        self._thread.start()
        self._run(self._runner.setup())
        listener = socket.create_server(("127.0.0.1", 0))
        self.port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/v1"
        self.serve(listener)
        return self

    def __exit__(self, *_):
        self._run(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def serve(self, listener):
        self._run(web.SockSite(self._runner, listener).start())

    @property
    def keys(self):
        return [headers.get("x-api-key") or headers.get("authorization", "").split()[-1] for headers in self.headers]

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _answer(self, request):
        raw, path = await request.read(), request.match_info["path"]
        body = json.loads(raw)
        if path == "messages/count_tokens":
            return web.json_response({"input_tokens": len(raw) // 4})
        self.requests.append(body)
        self.headers.append(request.headers)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        reply = reply(body) if callable(reply) else reply
        if isinstance(reply, Fail):
            return web.json_response({"error": {"message": reply.message}}, status=reply.status, headers=reply.headers)
        if isinstance(reply, Raw):
            stream = web.Response(body=_event(reply.body), content_type="text/event-stream")
            return stream if body.get("stream") else web.json_response(reply.body)
        sent, received = 20 + len(raw) // 4, 3 + len(reply.text + (reply.command or "")) // 4
        self.input_tokens += sent
        self.output_tokens += received
        shape = {"chat/completions": _chat, "responses": _responses, "messages": _messages}[path]
        whole, events = shape(reply, sent, received, body)
        if body.get("stream"):
            kind, parts, half = "text/event-stream", list(map(_event, events)), len(events) // 2
        else:
            text = json.dumps(whole).encode()
            kind, parts, half = "application/json", [text[:20], text[20:]], 1
        response = web.StreamResponse(headers={"content-type": kind})
        for number, part in enumerate(parts):
            if number == (0 if reply is SILENCE else half):
                if reply.cut:
                    await asyncio.sleep(0.02)  # Or the first half might be lost with the connection.
                    request.transport.abort()
                    return response
                while reply.gate and not reply.gate.is_set():
                    await asyncio.sleep(0.005)
            await response.prepare(request)
            await response.write(part)
        return response
