"""Estimate tokens without a tokenizer. Four characters a token is wrong for Chinese and data."""

import json
import string
from collections.abc import Iterable, Mapping
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage

TOKENS_PER_MESSAGE = 4
TOKENS_PER_ATTACHMENT = 1000
WINDOW_IF_UNKNOWN = 32_000

# Hundredths of a token for each byte of UTF-8, fitted to Qwen's tokenizer. A character's first
# byte tells its script, and its other bytes count nothing.
_WEIGHTS = {
    string.ascii_lowercase.encode(): 19,
    string.ascii_uppercase.encode(): 45,
    string.digits.encode(): 125,
    string.punctuation.encode(): 52,
    b" \t": 7,
    b"\n": 85,
    bytes(range(0xC0, 0xE0)): 40,  # accented Latin, Greek, Cyrillic, Arabic
    bytes(range(0xE0, 0xF0)): 70,  # Chinese, Japanese, Korean
    bytes(range(0xF0, 0xF8)): 120,  # emoji
}
_TABLE = bytes(sum(w for group, w in _WEIGHTS.items() if byte in group) for byte in range(256))


def window_of(model: BaseChatModel) -> int:
    return (model.profile or {}).get("max_input_tokens") or WINDOW_IF_UNKNOWN


def count_text(text: str) -> int:
    return round(sum(text.encode(errors="replace").translate(_TABLE)) / 100)


def count_message(message: BaseMessage) -> int:
    calls = getattr(message, "tool_calls", None)
    return TOKENS_PER_MESSAGE + count_content(message.content) + count_json(calls)


def count_request(body: Mapping[str, Any]) -> int:
    """The input tokens of a Chat Completions request."""
    return count_json(body.get("tools")) + sum(
        TOKENS_PER_MESSAGE
        + count_content(message.get("content") or "")
        + count_json(message.get("tool_calls"))
        for message in body["messages"]
    )


def count_content(content: str | Iterable[str | Mapping[str, Any]]) -> int:
    if isinstance(content, str):
        return count_text(content)
    texts = (part if isinstance(part, str) else part.get("text") for part in content)
    return sum(TOKENS_PER_ATTACHMENT if text is None else count_text(text) for text in texts)


def count_json(value: object) -> int:
    return count_text(json.dumps(value, ensure_ascii=False, default=str)) if value else 0
