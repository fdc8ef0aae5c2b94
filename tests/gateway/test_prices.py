import json

import pytest

from formats.receipts import Tokens
from formats.track import Price
from harness.gateway.answers import Answer
from harness.gateway.prices import cost, listing


def test_each_kind_of_token_has_its_rate_and_a_long_prompt_changes_them_all():
    price = Price(
        input=3,
        output=15,
        cached_input=0.3,
        cache_write=4,
        long_cache_write=6,
        above={1000: {"input": 6, "output": 30}},
    )
    tokens = Tokens(input=1000, output=10, cached_input=500, cache_write=300, long_cache_write=100)
    assert cost(price, tokens) == pytest.approx((200 * 3 + 500 * 0.3 + 200 * 4 + 100 * 6 + 10 * 15) / 1e6)
    assert cost(price, Tokens(input=1001, output=10)) == pytest.approx((1001 * 6 + 10 * 30) / 1e6)


def test_listed_models():
    sonnet, gemini = listing("anthropic", "claude-sonnet-4-5"), listing("gemini", "gemini-2.5-pro")
    assert sonnet.price == Price(input=3, output=15, cached_input=0.3, cache_write=3.75, long_cache_write=6)
    assert (gemini.price.above[200_000].output, listing("openai", "gpt-5-codex").responses_only) == (15, True)
    assert (listing("local", "gpt-5").price, listing("openai", "unheard-of").price) == (None, None)


@pytest.mark.parametrize(
    ("api", "usage", "expected"),
    [
        ("chat", {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 50}, Tokens(input=10, output=40)),
        ("chat", {"prompt_tokens": 0, "completion_tokens": 0}, None),
        ("chat", {"prompt_tokens": 10, "completion_tokens": -1}, None),
        ("responses", {"input_tokens": "10", "output_tokens": 2}, None),
        (
            "messages",
            {
                "input_tokens": 5,
                "output_tokens": 1,
                "iterations": [
                    {"type": "compaction", "input_tokens": 90, "output_tokens": 9},
                    {"type": "message", "input_tokens": 5},
                ],
            },
            Tokens(input=95, output=10),
        ),
    ],
)
def test_usage_as_providers_report_it(api, usage, expected):
    answer = Answer(api)
    answer.read_body(json.dumps({"usage": usage}).encode())
    assert answer.tokens == expected
