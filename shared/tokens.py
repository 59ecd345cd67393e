"""Estimate tokens without a tokenizer. Four characters a token is far too few for Chinese."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

TOKENS_PER_MESSAGE = 4
TOKENS_PER_ATTACHMENT = 1000


def count_text(text: str) -> int:
    plain = len(text.encode("ascii", "ignore"))
    return round(plain / 4 + (len(text) - plain) * 0.7)


def count_request(body: Mapping[str, Any]) -> int:
    """The input tokens of a Chat Completions request."""
    return _count_json(body.get("tools")) + sum(
        TOKENS_PER_MESSAGE
        + count_content(message.get("content") or "")
        + _count_json(message.get("tool_calls"))
        for message in body["messages"]
    )


def count_content(content: str | Iterable[str | Mapping[str, Any]]) -> int:
    if isinstance(content, str):
        return count_text(content)
    texts = (part if isinstance(part, str) else part.get("text") for part in content)
    return sum(TOKENS_PER_ATTACHMENT if text is None else count_text(text) for text in texts)


def _count_json(value: object) -> int:
    return count_text(json.dumps(value, ensure_ascii=False)) if value else 0
