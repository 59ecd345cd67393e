"""A base for middleware that only changes the request, written once for sync and async."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse

Middleware = AgentMiddleware[Any, Any, Any]
Request = ModelRequest[Any]
Response = ModelResponse[Any]
Handler = Callable[[Request], Response]
AsyncHandler = Callable[[Request], Awaitable[Response]]


class RequestEditor(AgentMiddleware[Any, Any, Any], ABC):
    @abstractmethod
    def edit(self, request: Request) -> Request:
        """Return the request to send, usually `request.override(...)`."""

    def wrap_model_call(self, request: Request, handler: Handler) -> Response:
        return handler(self.edit(request))

    async def awrap_model_call(self, request: Request, handler: AsyncHandler) -> Response:
        return await handler(self.edit(request))
