"""Keep threads in a SQLite file under `.deepagent/`, so that they outlive the process."""

import asyncio
import sqlite3
import uuid
from collections.abc import AsyncIterator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import StateSnapshot

from shared.errors import ConfigError, RunStopped
from shared.harness import Agent

FOLDER = Path(".deepagent")


class StorageError(ConfigError, RunStopped):
    """It ends the run even from inside a tool call, since no other path would help."""


def new_thread_id() -> str:
    return uuid.uuid4().hex[:12]


@contextmanager
def open_checkpointer(name: str) -> Iterator[SqliteSaver]:
    """A checkpointer on `.deepagent/NAME.sqlite`, for `invoke` and `ainvoke` alike."""
    path = FOLDER / f"{name}.sqlite"
    with closing(connect(path)) as connection:
        yield _Saver(connection, path)


def saved_state(agent: Agent, thread_id: str) -> StateSnapshot:
    """Where a thread stands. Stock LangGraph takes a mistyped id for an empty thread."""
    try:
        state = agent.get_state({"configurable": {"thread_id": thread_id}})
    except ConfigError:
        raise
    except ValueError as error:
        raise ConfigError(
            f"Thread {thread_id!r} cannot be read ({error}). Start a new thread."
        ) from None
    if state.created_at is None:
        raise ConfigError(
            f"Unknown thread: {thread_id!r}. Use the id that the run printed, "
            f"from the same folder: threads are kept in {FOLDER}/."
        )
    return state


def connect(path: Path) -> sqlite3.Connection:
    with explained(path):
        path.parent.mkdir(exist_ok=True)
        return sqlite3.connect(path, check_same_thread=False)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn a failure of this database into a sentence. The file is never replaced."""
    try:
        yield
    except (sqlite3.OperationalError, OSError) as error:
        raise StorageError(
            f"Cannot use {path}: {error}. Check that it is writable and not locked."
        ) from None
    except sqlite3.DatabaseError as error:
        raise StorageError(
            f"{path} is damaged: {error}. Restore it from a backup, or move it away to start anew."
        ) from None


class _Saver(SqliteSaver):
    """The stock saver, with sentences for its failures and the async methods that it lacks."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        super().__init__(connection)
        self.path = path

    @contextmanager
    def cursor(self, transaction: bool = True) -> Iterator[sqlite3.Cursor]:
        with explained(self.path), super().cursor(transaction) as cursor:
            yield cursor

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await asyncio.to_thread(self.get_tuple, config)

    async def alist(self, *args: Any, **kwargs: Any) -> AsyncIterator[CheckpointTuple]:
        for checkpoint in await asyncio.to_thread(list, self.list(*args, **kwargs)):
            yield checkpoint

    async def aput(self, *args: Any, **kwargs: Any) -> RunnableConfig:
        return await asyncio.to_thread(self.put, *args, **kwargs)

    async def aput_writes(self, *args: Any, **kwargs: Any) -> None:
        await asyncio.to_thread(self.put_writes, *args, **kwargs)

    async def adelete_thread(self, thread_id: str) -> None:
        await asyncio.to_thread(self.delete_thread, thread_id)
