"""One budget of model calls for a run: subagents and summaries included, across resumes.

The stock limit counts each agent apart, and starts again at every approval.
"""

import threading
import uuid
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Annotated, Any, NotRequired, TypedDict

from langchain.agents.middleware import (
    AgentMiddleware,
    AgentState,
    ExtendedModelResponse,
    ToolCallRequest,
)
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import ToolMessage
from langchain_core.tracers.context import register_configure_hook
from langgraph.types import Command

from shared.errors import RunStopped
from shared.harness.request_editor import AsyncHandler, Handler, Request

MAX_MODEL_CALLS = 50
RUNS_KEPT_IN_MEMORY = 10_000
ToolResult = ToolMessage | Command[Any]


class BudgetExceeded(RunStopped):
    pass


class Spending(TypedDict):
    run: str
    limit: int
    # One count for each process that worked on the run, so that copies merge without doubling.
    calls: dict[str, int]


def _merge(old: Spending | None, new: Spending) -> Spending:
    known = old["calls"] if old and old["run"] == new["run"] else {}
    larger = {key: max(count, known.get(key, 0)) for key, count in new["calls"].items()}
    return {**new, "calls": known | larger}


class BudgetState(AgentState[Any]):
    call_budget: NotRequired[Annotated[Spending, PrivateStateAttr, _merge]]


class Ledger(BaseCallbackHandler):
    """A run's live count. As a callback it sees every nested model call, whoever makes it."""

    raise_error = run_inline = True

    def __init__(self, spending: Spending) -> None:
        self.spending, self._key = spending, uuid.uuid4().hex[:8]

    def on_chat_model_start(self, *args: Any, **kwargs: Any) -> None:
        with _lock:
            limit, calls = self.spending["limit"], self.spending["calls"]
            if sum(calls.values()) >= limit:
                raise BudgetExceeded(
                    f"The run used its budget of {limit} model calls without finishing. "
                    "Look for a loop in its tool calls, or raise max_model_calls."
                )
            spent = calls | {self._key: calls.get(self._key, 0) + 1}
            self.spending = {**self.spending, "calls": spent}


_lock = threading.Lock()
_ledgers: OrderedDict[str, Ledger] = OrderedDict()
_current: ContextVar[Ledger | None] = ContextVar("call_budget", default=None)
register_configure_hook(_current, inheritable=True)


class CallBudget(AgentMiddleware[BudgetState, Any, Any]):
    """A run keeps the limit of the agent that began it. Each agent saves the count, for resumes."""

    state_schema = BudgetState

    def __init__(self, limit: int = MAX_MODEL_CALLS) -> None:
        if limit < 1:
            raise ValueError(f"max_model_calls must be at least 1, not {limit}.")
        self.limit = limit

    @contextmanager
    def charging(self, state: Mapping[str, Any]) -> Iterator[Ledger]:
        """Charge the model calls made inside this block to the run that `state` belongs to."""
        saved: Spending = state.get("call_budget") or _new_run(self.limit)
        with _lock:
            run = saved["run"]
            ledger = _current.get() or _ledgers.pop(run, None) or Ledger(saved)
            ledger.spending = _merge(saved, ledger.spending)
            _ledgers[ledger.spending["run"]] = ledger
            if len(_ledgers) > RUNS_KEPT_IN_MEMORY:
                _ledgers.popitem(last=False)
        token = _current.set(ledger)
        try:
            yield ledger
        finally:
            _current.reset(token)

    def before_agent(self, state: BudgetState, runtime: Any) -> dict[str, Any]:
        parent = _current.get()
        return {"call_budget": parent.spending if parent else _new_run(self.limit)}

    async def abefore_agent(self, state: BudgetState, runtime: Any) -> dict[str, Any]:
        return self.before_agent(state, runtime)

    def wrap_model_call(self, request: Request, handler: Handler) -> ExtendedModelResponse[Any]:
        with self.charging(request.state) as ledger:
            response = handler(request)
        return ExtendedModelResponse(response, Command(update={"call_budget": ledger.spending}))

    async def awrap_model_call(
        self, request: Request, handler: AsyncHandler
    ) -> ExtendedModelResponse[Any]:
        with self.charging(request.state) as ledger:
            response = await handler(request)
        return ExtendedModelResponse(response, Command(update={"call_budget": ledger.spending}))

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolResult]
    ) -> ToolResult:
        with self.charging(request.state) as ledger:
            return _with_spending(handler(request), ledger)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolResult]]
    ) -> ToolResult:
        with self.charging(request.state) as ledger:
            return _with_spending(await handler(request), ledger)


def _new_run(limit: int) -> Spending:
    return {"run": uuid.uuid4().hex, "limit": limit, "calls": {}}


def _with_spending(result: ToolResult, ledger: Ledger) -> ToolResult:
    """Save what a finished subagent spent, in case its sibling has paused the run."""
    if isinstance(result, Command) and isinstance(result.update, dict) and not result.graph:
        return replace(result, update={**result.update, "call_budget": ledger.spending})
    return result
