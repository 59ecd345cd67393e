"""A request's id, bill and token ceiling, and the middleware that keeps them in the checkpoint."""

import re
import threading
import uuid
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Annotated, Any, NotRequired, TypedDict
from uuid import UUID

from langchain.agents.middleware import (
    AgentMiddleware,
    AgentState,
    ExtendedModelResponse,
    ToolCallRequest,
)
from langchain.agents.middleware.types import OmitFromInput
from langchain_core.callbacks import BaseCallbackManager
from langchain_core.messages import ToolMessage
from langchain_core.runnables import ensure_config
from langgraph.types import Command

from p10_observability.bill import Line, itemize, total_tokens
from shared.errors import ConfigError, RunStopped
from shared.harness.budget import ToolResult
from shared.harness.request_editor import AsyncHandler, Handler, Request

HEADER = "X-Request-ID"


class TokenCeilingReached(RunStopped):
    pass


class Saved(TypedDict):
    id: str
    # Each leg has lines of its own, so that copies of the bill merge without doubling.
    bill: dict[str, Line]


def merge(old: Saved | None, new: Saved) -> Saved:
    bill = dict(old["bill"]) if old and old["id"] == new["id"] else {}
    for key, line in new["bill"].items():
        if key not in bill or line["counts"]["calls"] > bill[key]["counts"]["calls"]:
            bill[key] = line
    return {"id": new["id"], "bill": bill}


def valid_id(request_id: object) -> str:
    """The id goes into a header and a file name."""
    if not re.fullmatch(r"\w[\w.:-]{0,79}", text := str(request_id), re.ASCII):
        raise ConfigError(
            f"{text[:100]!r} is not a request id. Use up to 80 ASCII letters, digits or . _ : -"
        )
    return text


class Leg:
    """One `invoke` of a request. A resume is another leg, perhaps in another process."""

    def __init__(self, request_id: str, max_tokens: int, *, resumed: bool) -> None:
        self.saved: Saved = {"id": request_id, "bill": {}}
        self.awaits_checkpoint = resumed
        self._max_tokens, self._key = max_tokens, uuid.uuid4().hex[:8]
        self._reserved: dict[UUID, int] = {}
        self._lock = threading.Lock()

    @property
    def request_id(self) -> str:
        return self.saved["id"]

    def restore(self, saved: Saved | None) -> None:
        """Take up what earlier legs spent. On a resume, the saved id wins."""
        with self._lock:
            if saved and (self.awaits_checkpoint or saved["id"] == self.request_id):
                self.saved = merge(self.saved, saved)
            self.awaits_checkpoint = False

    def reserve(self, call: UUID, tokens: int) -> None:
        """Refuse a call before it is paid for. Calls that are still under way count too."""
        with self._lock:
            spent = total_tokens(self.saved["bill"].values()) + sum(self._reserved.values())
            if spent + tokens > self._max_tokens:
                raise TokenCeilingReached(
                    f"Request {self.request_id} has used {spent:,} tokens, and its next call needs "
                    f"about {tokens:,} more, which passes the ceiling of {self._max_tokens:,}. "
                    "Look for waste in its bill, or raise the ceiling."
                )
            self._reserved[call] = tokens

    def add(self, call: UUID, line: Line) -> None:
        key = "/".join((self._key, line["agent"], line["role"], line["model"]))
        with self._lock:
            bill = self.saved["bill"]
            [summed] = itemize([bill[key], line] if key in bill else [line])
            self.saved = {"id": self.request_id, "bill": bill | {key: summed}}
            self._reserved.pop(call, None)

    def release(self, call: UUID) -> None:
        with self._lock:
            self._reserved.pop(call, None)


# The leg of every LangChain run that is under way: graphs, nodes, tools. The observer fills it.
legs: dict[UUID | None, Leg] = {}


def current_run() -> UUID | None:
    """The graph node or the tool that this code runs in."""
    callbacks = ensure_config().get("callbacks")
    return callbacks.parent_run_id if isinstance(callbacks, BaseCallbackManager) else None


def request_headers() -> dict[str, str]:
    """For a tool's own HTTP calls. It is empty outside an observed run."""
    leg = legs.get(current_run())
    return {HEADER: leg.request_id} if leg else {}


class RequestState(AgentState[Any]):
    request: NotRequired[Annotated[Saved, OmitFromInput, merge]]


class SaveRequest(AgentMiddleware[RequestState, Any, Any]):
    """Put it on every agent: a subagent that pauses must save what it has spent."""

    state_schema = RequestState

    def before_agent(self, state: RequestState, runtime: Any) -> dict[str, Any]:
        return {"request": _restored(state).saved}

    async def abefore_agent(self, state: RequestState, runtime: Any) -> dict[str, Any]:
        return self.before_agent(state, runtime)

    # Again at the end, for a grader that runs after the last model step.
    after_agent, aafter_agent = before_agent, abefore_agent

    def wrap_model_call(self, request: Request, handler: Handler) -> ExtendedModelResponse[Any]:
        leg = _restored(request.state)
        return ExtendedModelResponse(handler(request), Command(update={"request": leg.saved}))

    async def awrap_model_call(
        self, request: Request, handler: AsyncHandler
    ) -> ExtendedModelResponse[Any]:
        leg = _restored(request.state)
        return ExtendedModelResponse(await handler(request), Command(update={"request": leg.saved}))

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolResult]
    ) -> ToolResult:
        leg = _restored(request.state)
        return _saving(leg.saved, handler(request), leg.saved)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolResult]]
    ) -> ToolResult:
        leg = _restored(request.state)
        return _saving(leg.saved, await handler(request), leg.saved)


def _restored(state: Mapping[str, Any]) -> Leg:
    if not (leg := legs.get(current_run())):
        raise ConfigError("SaveRequest needs its observer. Build the agent as observe(agent).")
    leg.restore(state.get("request"))
    return leg


def _saving(before: Saved, result: ToolResult, after: Saved) -> ToolResult:
    """Save what a tool spent on models, in case the run pauses before the next model step."""
    if after == before:
        return result
    if isinstance(result, ToolMessage):
        return Command(update={"messages": [result], "request": after})
    if isinstance(result, Command) and isinstance(result.update, dict) and not result.graph:
        return replace(result, update={**result.update, "request": after})
    return result
