"""Summarize by the window of the model that is really called, counting only what is really sent."""

from typing import Any

from deepagents.backends import BackendProtocol
from deepagents.middleware.summarization import (
    SummarizationMiddleware,
    SummarizationState,
    create_summarization_middleware,
)
from langchain.agents.middleware import AgentMiddleware, ExtendedModelResponse
from langchain_core.language_models import BaseChatModel

from shared.harness.request_editor import AsyncHandler, Handler, Request, Response

Result = Response | ExtendedModelResponse[Any]


def summarization(backend: BackendProtocol) -> list[AgentMiddleware[Any, Any, Any]]:
    return [_NoStockSummarizer(), Summarizer(backend)]


class _NoStockSummarizer(AgentMiddleware[Any, Any, Any]):
    """Takes the stock slot by its name. That slot runs before any model switch or tool filter."""

    @property
    def name(self) -> str:
        return "SummarizationMiddleware"


class Summarizer(AgentMiddleware[SummarizationState, Any, Any]):
    state_schema = SummarizationState

    def __init__(self, backend: BackendProtocol) -> None:
        self._backend = backend

    def wrap_model_call(self, request: Request, handler: Handler) -> Result:
        return self._stock(request.model).wrap_model_call(request, handler)

    async def awrap_model_call(self, request: Request, handler: AsyncHandler) -> Result:
        return await self._stock(request.model).awrap_model_call(request, handler)

    def _stock(self, model: BaseChatModel) -> SummarizationMiddleware:
        return create_summarization_middleware(model, self._backend)
