"""Put a time limit on a blocking call."""

import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def call_within(seconds: float, function: Callable[[], T]) -> T:
    """Return `function()`, or raise `TimeoutError` and leave it running, unkillable."""
    return in_background(function).result(seconds)


def in_background(function: Callable[[], T]) -> Future[T]:
    """Run it on a daemon thread, which, unlike an executor's, lets the process exit."""
    outcome: Future[T] = Future()

    def work() -> None:
        try:
            outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[work], daemon=True).start()
    return outcome
