"""Safe defaults for a deep agent: `create_deep_agent(model=model, ..., **harness(model))`."""

from shared.harness.assembly import Agent, harness
from shared.harness.budget import MAX_MODEL_CALLS, BudgetExceeded, CallBudget
from shared.harness.request_editor import RequestEditor
from shared.harness.tool_errors import tool_errors

__all__ = [
    "MAX_MODEL_CALLS",
    "Agent",
    "BudgetExceeded",
    "CallBudget",
    "RequestEditor",
    "harness",
    "tool_errors",
]
