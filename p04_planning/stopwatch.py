"""A state field that holds the seconds for which a run has really been running."""

import time
from collections.abc import Sequence
from typing import Any, Self

from langgraph.channels import BaseChannel


class Stopwatch(BaseChannel[float, float, float]):
    """A checkpoint saves the reading, and loading it starts the watch again from there.

    So a wait for approval, or the downtime of a killed process, is never counted.
    """

    ValueType = UpdateType = float

    def __init__(self, typ: Any, key: str = "") -> None:
        super().__init__(typ, key)
        self._started = time.monotonic()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stopwatch)

    def get(self) -> float:
        return time.monotonic() - self._started

    def update(self, values: Sequence[float]) -> bool:
        """Zero restarts the watch. Any other reading, a subagent's say, only moves it forward."""
        for seconds in values:
            started = time.monotonic() - seconds
            self._started = min(self._started, started) if seconds else started
        return True  # it has always changed, so every checkpoint saves it

    def from_checkpoint(self, checkpoint: Any) -> Self:
        watch = type(self)(self.typ, self.key)
        if isinstance(checkpoint, float | int):
            watch.update([checkpoint])
        return watch
