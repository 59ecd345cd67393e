"""LangGraph's own savers, with a fence: a worker that has lost a job cannot write to its thread."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from copy import copy
from typing import Any, Self

import sqlalchemy as sa
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from psycopg_pool import ConnectionPool

from p12_daily_report.urls import postgres_settings

# PostgreSQL frees the locks of a worker that froze in the middle of a transaction.
STALL_LIMIT = "-c idle_in_transaction_session_timeout=5s"


class Checkpoints(BaseCheckpointSaver[str]):
    _check: Callable[[], object]

    def fenced(self, check: Callable[[], object]) -> Self:
        """A saver on the same connections that calls `check`, which may raise, before a write."""
        saver = copy(self)
        saver._check = check
        return saver

    def put(self, *args: Any, **kwargs: Any) -> RunnableConfig:
        self._check()
        return super().put(*args, **kwargs)

    def put_writes(self, *args: Any, **kwargs: Any) -> None:
        self._check()
        super().put_writes(*args, **kwargs)


class _Sqlite(Checkpoints, SqliteSaver):
    pass


class _Postgres(Checkpoints, PostgresSaver):
    pass


@contextmanager
def open_checkpoints(url: sa.URL) -> Iterator[_Sqlite | _Postgres]:
    if url.drivername == "sqlite":
        connection = sqlite3.connect(str(url.database), timeout=30, check_same_thread=False)
        with closing(connection):
            # No fsync: a power cut may repeat a step. Decisions and the outbox are always synced.
            connection.execute("PRAGMA synchronous = NORMAL")
            saver = _Sqlite(connection)
            saver.setup()  # or every fenced copy would do it again
            yield saver
        return
    pool: ConnectionPool[Any] = ConnectionPool(
        url.set(drivername="postgresql").render_as_string(hide_password=False),
        kwargs={"autocommit": True, **postgres_settings(url, STALL_LIMIT)},
        min_size=1,
        max_size=8,
        open=False,
    )
    with pool:
        pooled = _Postgres(pool)
        pooled.lock = nullcontext()  # type: ignore[assignment]  # each call has its own connection
        yield pooled
