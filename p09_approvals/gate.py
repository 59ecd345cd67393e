"""Pause before each marked tool call, and run it only on a decision that names that call."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    InterruptOnConfig,
    ToolCallRequest,
)
from langchain_core.messages import ToolMessage
from langchain_core.tools import ToolException

from p03_tools.entry import unavailable
from p03_tools.registry import Registry
from p09_approvals.routes import refuse_ungated_routes
from p09_approvals.tripwire import tripwire
from shared.errors import ConfigError
from shared.harness import Agent, tool_errors
from shared.harness.budget import ToolResult


class ApprovalGate(HumanInTheLoopMiddleware[Any, Any, Any]):
    """Guards the registry's marked tools, and any others named in `interrupt_on`.

    Give it to every agent with `harness(middleware=[gate])`, and return `gate.verified(agent)`.
    """

    def __init__(
        self, registry: Registry, interrupt_on: Mapping[str, bool | InterruptOnConfig] | None = None
    ) -> None:
        marked, others = registry.interrupt_on(), interrupt_on or {}
        if both := ", ".join(sorted(marked.keys() & others.keys())):
            raise ConfigError(f"{both} always needs approval. Take it out of interrupt_on.")
        # per_call gives each call its own interrupt id. The default batches a reply's calls.
        super().__init__({**others, **marked}, interrupt_mode="per_call")
        self.registry = registry

    def verified(self, agent: Agent) -> Agent:
        """Return `agent`, or raise `ConfigError` if a guarded tool is unknown or has no gate."""
        refuse_ungated_routes(agent, self)
        return agent

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolResult]
    ) -> ToolResult:
        def approved(request: ToolCallRequest) -> ToolResult:
            # An exception would reach an outer retry, which replays this approval.
            with tripwire(self.interrupt_on, allow=request.tool_call["name"]):
                return tool_errors().wrap_tool_call(request, handler)

        if request.tool_call["name"] not in self.interrupt_on:
            with tripwire(self.interrupt_on):
                return handler(request)
        _drop_answer_without_id(request)
        return self._refusal(request) or super().wrap_tool_call(request, approved)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolResult]]
    ) -> ToolResult:
        async def approved(request: ToolCallRequest) -> ToolResult:
            with tripwire(self.interrupt_on, allow=request.tool_call["name"]):
                return await tool_errors().awrap_tool_call(request, handler)

        if request.tool_call["name"] not in self.interrupt_on:
            with tripwire(self.interrupt_on):
                return await handler(request)
        _drop_answer_without_id(request)
        return self._refusal(request) or await super().awrap_tool_call(request, approved)

    def _refusal(self, request: ToolCallRequest) -> ToolMessage | None:
        """Nobody is asked about a call that the tool would refuse."""
        call = request.tool_call
        if entry := self.registry.entries.get(call["name"]):
            try:
                if request.tool is None or not entry.allows(request.runtime.context):
                    raise ToolException(unavailable(entry.name))
                entry.validate(call["args"])
            except ToolException as why:
                return ToolMessage(
                    str(why), name=entry.name, tool_call_id=call["id"], status="error"
                )
        return None


def _drop_answer_without_id(request: ToolCallRequest) -> None:
    """A bare `Command(resume=...)` would answer whichever action is waiting, seen or not.

    LangGraph has no public switch for this. Should the name change, marked tools fail unrun.
    """
    request.runtime.config["configurable"]["__pregel_scratchpad"].get_null_resume(True)
