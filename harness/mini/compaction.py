"""The pinned history-compaction policy. It calls no model, so it is the same for every model and every run.

Once the history passes 75% of the context, it is cut to 50%: first the oldest commands' outputs go, then the oldest
turns. The prompt, the task and the last turns always stay. What went stays gone, so the provider's cache keeps working.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

POLICY = "outputs-then-turns/1"

Message = dict[str, Any]

_OPENING = 2
_KEPT_TURNS = 3
_TRIGGER, _TARGET = 0.75, 0.5
_CHARACTERS_PER_TOKEN = 3
_OUTPUT_GONE = "[This output was removed to save space. Run the command again if you need it.]"
_TURNS_GONE = "[Your first {} turns were removed to save space. What they changed is still in place.]"


def is_models(message: Message) -> bool:
    return message.get("role") == "assistant" or message.get("object") == "response"


def _tokens(messages: Sequence[Message]) -> float:
    sent = [{key: value for key, value in message.items() if key != "extra"} for message in messages]
    return len(json.dumps(sent, ensure_ascii=False, default=str)) / _CHARACTERS_PER_TOKEN


def _without_outputs(turn: Sequence[Message]) -> list[Message]:
    def emptied(message: Message) -> Message:
        return {**message, "output" if "output" in message else "content": _OUTPUT_GONE}

    return [emptied(message) if "raw_output" in message.get("extra", {}) else message for message in turn]


@dataclass
class Compaction:
    context_tokens: int
    emptied: int = 0
    dropped: int = 0
    """How many of the first turns have lost their outputs, and how many are gone."""

    def view(self, messages: Sequence[Message]) -> list[Message]:
        """What the model is shown of the whole history."""
        opening, turns = list(messages[:_OPENING]), list[list[Message]]()
        for message in messages[_OPENING:]:
            if is_models(message) or not turns:
                turns.append([])
            turns[-1].append(message)
        turns[: self.emptied] = map(_without_outputs, turns[: self.emptied])
        sizes, old = [_tokens(turn) for turn in turns], len(turns) - _KEPT_TURNS

        def above(share: float) -> bool:
            return _tokens(opening) + sum(sizes[self.dropped :]) > share * self.context_tokens

        if above(_TRIGGER):
            while above(_TARGET) and self.emptied < old:
                turns[self.emptied] = _without_outputs(turns[self.emptied])
                sizes[self.emptied] = _tokens(turns[self.emptied])
                self.emptied += 1
            while above(_TARGET) and self.dropped < old:
                self.dropped += 1
        notice = [{"role": "user", "content": _TURNS_GONE.format(self.dropped)}] if self.dropped else []
        return [*opening, *notice, *(message for turn in turns[self.dropped :] for message in turn)]
