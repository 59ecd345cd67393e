"""What every benchmark uses: the stock model, and a result stated as a ratio."""

import os
from dataclasses import dataclass
from typing import Literal

from langchain_openai import ChatOpenAI
from pydantic import SecretStr


@dataclass(frozen=True)
class Result:
    measure: str
    # The two figures behind the ratio, with their units: "21,527 bytes stock, 1,900 ours".
    figures: str
    ratio: float
    at_least: float | None = None
    at_most: float | None = None
    source: Literal["script", "real server", "no model"] = "script"

    @property
    def met(self) -> bool:
        return (self.at_least or 0) <= self.ratio <= (self.at_most or float("inf"))


def stock_model() -> ChatOpenAI:
    """Plain `ChatOpenAI` on the server that `offline_endpoint` has started."""
    return ChatOpenAI(
        model=os.environ["DEEPAGENT_MODEL"],
        base_url=os.environ["DEEPAGENT_BASE_URL"],
        api_key=SecretStr(os.environ["DEEPAGENT_API_KEY"]),
        temperature=0,
    )
