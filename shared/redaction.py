"""Keep credentials out of errors, reports and logs."""

import json
import re
from urllib.parse import quote

MASK = "[redacted]"
# Shorter "keys" are placeholders such as `ollama`; masking them everywhere would garble text.
_SHORTEST_SECRET = 8
_TELLING_PREFIX = 16  # servers also echo a key with its end cut off
_CREDENTIALS = re.compile(
    r"(?<=://)[^\s/:@]*:[^\s/]+(?=@)|(?<=[Bb]earer )(?=[\w.~+/=-]*\d)[\w.~+/=-]{8,}", re.ASCII
)
_known: set[str] = set()


def register_secret(secret: str) -> None:
    """Have `redact` mask this value from now on, also where it is JSON- or URL-escaped."""
    if len(secret) >= _SHORTEST_SECRET:
        escaped = json.dumps(secret)[1:-1]
        _known.update({secret, escaped, escaped.replace("/", r"\/"), quote(secret, safe="")})


def redact(text: str, *short_secrets: str) -> str:
    """Mask registered secrets, bearer tokens and URL passwords; `short_secrets` as whole words."""
    for secret in sorted(_known, key=len, reverse=True):
        text = text.replace(secret, MASK)
        if len(secret) > _TELLING_PREFIX and (start := secret[:_TELLING_PREFIX]) in text:
            text = re.sub(rf"{re.escape(start)}[\w+/=-]*", MASK, text, flags=re.ASCII)
    for secret in (each for each in short_secrets if len(each) > 2):
        text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", MASK, text, flags=re.ASCII)
    return _CREDENTIALS.sub(MASK, text)
