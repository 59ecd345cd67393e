"""A tool's exception becomes a result that the model can act on, instead of ending the run."""

from langchain.agents.middleware import ToolCallRequest, ToolErrorMiddleware
from langgraph.errors import is_invalid_resume

from shared.errors import RunStopped
from shared.redaction import redact

MAX_CHARACTERS = 1000


def tool_errors() -> ToolErrorMiddleware[None, None]:
    return ToolErrorMiddleware(_describe)


def _describe(error: Exception, request: ToolCallRequest) -> str | None:
    # None lets it through: a stop ends the run, and a malformed approval stays open to answer.
    if isinstance(error, RunStopped) or is_invalid_resume(error):
        return None
    cause = redact(f"{type(error).__name__}: {error}")[:MAX_CHARACTERS]
    return f"Error: {request.tool_call['name']} failed with {cause}"
