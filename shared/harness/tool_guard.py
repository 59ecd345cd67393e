"""A base for middleware that may refuse a tool call, written once for sync and async."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
from langchain_core.messages import ToolMessage

from shared.harness.budget import ToolResult


class ToolGuard(AgentMiddleware[Any, Any, Any], ABC):
    @abstractmethod
    def refusal(self, request: ToolCallRequest) -> ToolMessage | None:
        """Return what the model gets instead of the result, or None to let the call run."""

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolResult]
    ) -> ToolResult:
        return self.refusal(request) or handler(request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolResult]]
    ) -> ToolResult:
        return self.refusal(request) or await handler(request)
