"""A callback that stops a run has not failed, so LangChain should not report that it has."""

import inspect
import logging
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from langchain_core.callbacks import AsyncCallbackManager

from shared.errors import ConfigError, RunStopped

_EXPECTED = (RunStopped, ConfigError)


@contextmanager
def stops_quietly() -> Iterator[None]:
    """Wrap a callback in this: the caller gets its exception, and nothing is printed beside it."""
    try:
        yield
    except _EXPECTED:
        logging.getLogger("langchain_core.callbacks.manager").addFilter(_is_unexpected)
        _close_waiting_callbacks()
        raise


def _is_unexpected(record: logging.LogRecord) -> bool:
    return not isinstance(sys.exception(), _EXPECTED)


def _close_waiting_callbacks() -> None:
    """LangChain makes a coroutine for each callback, and abandons the rest when one raises.

    It has no hook for this. A warning filter is not enough: a coroutine that is collected at the
    wrong moment prints a traceback instead. Should the names change, the warning comes back.
    """
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        if frame.f_code is AsyncCallbackManager.on_chat_model_start.__code__:
            for name in ("inline_tasks", "non_inline_tasks"):
                for callback in frame.f_locals.get(name, ()):
                    if inspect.getcoroutinestate(callback) == inspect.CORO_CREATED:
                        callback.close()
