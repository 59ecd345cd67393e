"""Do each side effect at most once in a run, through any resume or rollback.

The record is kept outside the checkpoints, because a rollback forgets whatever is in them.
"""

import asyncio
import sqlite3
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
from langchain_core.messages import ToolMessage
from langgraph.errors import GraphBubbleUp
from pydantic import BaseModel, ValidationError

from p03_tools.entry import not_run, unavailable
from p04_planning.steps import clip, spelt
from p04_planning.threads import FOLDER, connect, explained
from shared.harness.budget import ToolResult

PATH = FOLDER / "side_effects.sqlite"
UNKNOWN = "It started, but its outcome is unknown. Ask a person to check."
Key = tuple[str, str]  # the run and the effect


class AtMostOnce(AgentMiddleware[Any, Any, Any]):
    """`effects` gives, for each tool, the arguments that make two calls the same effect."""

    def __init__(self, effects: Mapping[str, Sequence[str]]) -> None:
        self.effects = effects

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolResult]
    ) -> ToolResult:
        if not (key := self._key(request)):
            return handler(request)
        if earlier := _claim(key, request):
            return earlier
        with _released_if_paused(key):
            return _record(key, request, handler(request))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolResult]]
    ) -> ToolResult:
        if not (key := self._key(request)):
            return await handler(request)
        if earlier := await asyncio.to_thread(_claim, key, request):
            return earlier
        with _released_if_paused(key):
            return await asyncio.to_thread(_record, key, request, await handler(request))

    def _key(self, request: ToolCallRequest) -> Key | None:
        tool, arguments = request.tool_call["name"], request.tool_call["args"]
        if tool not in self.effects or not _will_run(request):
            return None
        identity = {name: arguments.get(name) for name in self.effects[tool]}
        return _run_id(request.state), spelt({**request.tool_call, "args": identity})


def side_effects(state: Mapping[str, Any]) -> list[str]:
    """What the run that `state` belongs to has done to the world, in subagents too."""
    if not state.get("call_budget"):  # killed before it began
        return []
    with _database() as database:
        query = "SELECT effect, result FROM effects WHERE run = ? ORDER BY rowid"
        rows = database.execute(query, [_run_id(state)])
        return [f"{clip(effect, 80)} → {clip(result, 160)}" for effect, result in rows]


def _will_run(request: ToolCallRequest) -> bool:
    """Invalid arguments never reach the tool, so the model must be free to correct them."""
    schema = request.tool.tool_call_schema if request.tool else None
    try:
        if isinstance(schema, type) and issubclass(schema, BaseModel):
            schema.model_validate(request.tool_call["args"])
    except ValidationError:
        return False
    return True


def _run_id(state: Mapping[str, Any]) -> str:
    """The harness gives each question an id, which subagents, resumes and rollbacks keep."""
    return str(state["call_budget"]["run"])


def _claim(key: Key, request: ToolCallRequest) -> ToolMessage | None:
    """Write the intent before acting, so that a crash in mid-call leaves a trace."""
    with _database() as database:
        claim = "INSERT OR IGNORE INTO effects VALUES (?, ?, ?, 'error')"
        if database.execute(claim, [*key, UNKNOWN]).rowcount:
            return None
        query = "SELECT result, status FROM effects WHERE run = ? AND effect = ?"
        result, status = database.execute(query, key).fetchone()
    text = f"Not repeated: this call was already made in this run. {result}"
    call = request.tool_call
    return ToolMessage(text, tool_call_id=call["id"], name=call["name"], status=status)


def _record(key: Key, request: ToolCallRequest, result: ToolResult) -> ToolResult:
    tool = request.tool_call["name"]
    text, status = (
        (result.text, result.status) if isinstance(result, ToolMessage) else ("Done.", "success")
    )
    # Chapter 3's tools check their own arguments and scope, so `_will_run` cannot tell.
    if status == "error" and text.startswith((not_run(tool), unavailable(tool))):
        _release(key)
        return result
    with _database() as database:
        update = "UPDATE effects SET result = ?, status = ? WHERE run = ? AND effect = ?"
        database.execute(update, [text, status, *key])
    return result


@contextmanager
def _released_if_paused(key: Key) -> Iterator[None]:
    try:
        yield
    except GraphBubbleUp:  # the tool is asking for approval, and has not acted yet
        _release(key)
        raise


def _release(key: Key) -> None:
    with _database() as database:
        database.execute("DELETE FROM effects WHERE run = ? AND effect = ?", key)


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    with explained(PATH), closing(connect(PATH)) as database, database:
        database.execute(
            "CREATE TABLE IF NOT EXISTS effects "
            "(run TEXT, effect TEXT, result TEXT, status TEXT, PRIMARY KEY (run, effect))"
        )
        yield database
