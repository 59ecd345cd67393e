"""Who a run works for. It travels as `context=`, which is neither prompted nor checkpointed."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field

from shared.errors import ConfigError
from shared.redaction import MASK


@dataclass(frozen=True)
class Caller:
    """Subclass it to carry more. Pass it again when you resume a run."""

    tenant: str
    scopes: Collection[str] = ()
    credential: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        if isinstance(self.scopes, str):  # `in` would then match any substring
            raise ConfigError(f"scopes is a set of names: write {{{self.scopes!r}}}.")

    def mask(self, text: str) -> str:
        """Services echo credentials, above all in their errors."""
        for form in filter(None, (self.credential, json.dumps(self.credential)[1:-1])):
            text = text.replace(form, MASK)
        return text


def caller_of(context: object) -> Caller:
    """A run without a `Caller` has no tenant and no scopes."""
    return context if isinstance(context, Caller) else Caller(tenant="")
