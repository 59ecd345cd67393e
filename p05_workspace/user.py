"""Whose run this is. It travels as `context=`, so the model cannot choose it."""

import hashlib
import re
from dataclasses import dataclass

from langgraph.runtime import get_runtime

from shared.errors import ConfigError

GUEST = "guest"


@dataclass(frozen=True)
class User:
    name: str

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise ConfigError("The user's name is empty. Give a name or an id.")

    @property
    def key(self) -> str:
        """Safe as a folder and as a store namespace, for any name: 用户一, a.b@c or ../x."""
        readable = re.sub("[^a-z0-9]", "", self.name.lower())[:20] or "user"
        digest = hashlib.sha256(self.name.encode(errors="surrogatepass")).hexdigest()
        return f"{readable}-{digest[:20]}"


def current_key() -> str:
    context = get_runtime(User).context
    return context.key if context else GUEST
