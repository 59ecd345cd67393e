"""A tool's exception becomes a result that the model can act on, instead of ending the run."""

from langchain.agents.middleware import ToolCallRequest, ToolErrorMiddleware

from shared.errors import RunStopped
from shared.redaction import redact

MAX_CHARACTERS = 1000


def tool_errors() -> ToolErrorMiddleware[None, None]:
    return ToolErrorMiddleware(_describe)


def _describe(error: Exception, request: ToolCallRequest) -> str | None:
    if isinstance(error, RunStopped):
        return None  # None lets it end the run, also from inside a subagent
    cause = redact(f"{type(error).__name__}: {error}")[:MAX_CHARACTERS]
    return f"Error: {request.tool_call['name']} failed with {cause}"
