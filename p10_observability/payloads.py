"""What a trace may hold: text without secrets and cut to size, and versions of what was sent."""

import hashlib
import json
import re
from collections.abc import Sequence
from functools import lru_cache

from langchain_core.messages import AIMessage, BaseMessage

from shared.redaction import MASK, redact

MAX_CHARACTERS = 2000
LAST_MESSAGES = 10
_LONGEST_SECRET = 4000
# `redact` knows registered secrets. These are the ones that a name or a prefix gives away.
_IS = r"""\\*["']?[ \t]*[:=：][ \t]*"""
_CREDENTIAL = re.compile(
    rf"""
    (?P<header>(?:authorization|cookie){_IS}) [^\s"'\\\[][^\r\n"]*  # to the end of the line
    | (?P<name>(?:password|passwd|pwd|secret|token|(?:api|access|secret|private)[_-]?key
                |authorization|cookie|密码|密钥|口令|令牌){_IS})
      (?: "(?:[^"\\]|\\.)*"? | '[^']*'? | \\+"[^"]*"?  # quoted, also inside JSON
        | \[[^\]]*\]? | (?:Basic[ ]|Bearer[ ])?[^\s,;&"，；。]+ )
    | \bsk-[\w-]{{16,}}
    | -----BEGIN[A-Z ]+PRIVATE[ ]KEY-----[^-]*
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def clip(value: object) -> str:
    """Redact first: a cut through a secret would leave a half that nothing recognises."""
    text = value if isinstance(value, str) else _json(value)
    read = MAX_CHARACTERS + 2 * _LONGEST_SECRET
    safe = _without_credentials(redact(text[:read]))
    keep = MAX_CHARACTERS
    if len(text) > read:  # masks shorten the text, and could pull its unchecked end into view
        keep = min(keep, max(0, len(safe) - _LONGEST_SECRET))
    elif len(safe) <= keep:
        return _encodable(safe)
    return _encodable(f"{safe[:keep]}… [cut from {len(text):,} characters]")


def transcript(messages: Sequence[BaseMessage]) -> str:
    """The first message and the latest ones. Whole histories would make a trace quadratic."""
    shown = [_entry(message) for message in (*messages[:1], *messages[1:][-LAST_MESSAGES:])]
    if left_out := len(messages) - len(shown):
        shown.insert(1, {"role": "cut", "content": f"[{left_out:,} messages cut]"})
    return _json(shown)


def version(value: object) -> str:
    canonical = json.dumps(value, sort_keys=True, default=str)
    return hashlib.sha256(canonical.encode()).hexdigest()[:12]


@lru_cache(maxsize=256)  # each model call repeats the prompt and most of the latest messages
def _without_credentials(text: str) -> str:
    return _CREDENTIAL.sub(rf"\g<header>\g<name>{MASK}", text)


def _entry(message: BaseMessage) -> dict[str, object]:
    entry: dict[str, object] = {"role": message.type, "content": clip(message.content)}
    if isinstance(message, AIMessage) and message.tool_calls:
        entry["tool_calls"] = clip([{call["name"]: call["args"]} for call in message.tool_calls])
    return entry


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()  # OTLP refuses a lone surrogate
