"""Run a blocking call on a thread of its own, so that a caller can stop waiting for it."""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial, wraps
from typing import Any, TypeVar

from langchain_core.tools import BaseTool, StructuredTool

T = TypeVar("T")


def call_within(seconds: float, function: Callable[[], T]) -> T:
    """Return `function()`, or raise `TimeoutError` and leave it running, unkillable."""
    return in_background(function).result(seconds)


def in_background(function: Callable[[], T]) -> Future[T]:
    """Run it on a daemon thread, which, unlike an executor's, lets the process exit."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def work() -> None:
        try:
            outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[work], daemon=True).start()
    return outcome


def with_own_thread(tool: BaseTool) -> BaseTool:
    """Under asyncio, blocking tools queue for a few shared threads, and a hung one blocks exit."""
    if not isinstance(tool, StructuredTool) or tool.coroutine or not (function := tool.func):
        return tool

    @wraps(function)
    async def coroutine(*args: Any, **kwargs: Any) -> Any:
        return await asyncio.wrap_future(in_background(partial(function, *args, **kwargs)))

    return tool.model_copy(update={"coroutine": coroutine})
