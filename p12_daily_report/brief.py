"""Code checks a brief before a person is asked about it, and ends the run once it is sent."""

import json
from collections.abc import Sequence
from typing import Any

from langchain.agents.middleware import ToolCallRequest
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from p11_rubric.figures import tool_results, unsupported_figures
from shared.harness import ToolGuard
from shared.harness.request_editor import AsyncHandler, Handler, Request, Response


def faults_of(brief: str, messages: Sequence[BaseMessage]) -> list[str]:
    if not (summaries := results_of("get_sales", messages)):
        return ["Call get_sales first."]
    summary, faults = summaries[-1], []
    opened = {result["region"] for result in results_of("get_region", messages)}
    if skipped := [name for name in missed_regions(summary) if name not in opened]:
        faults.append(f"Call get_region for {', '.join(skipped)}.")
    if summary["sales"] not in brief.lower():
        faults.append(f'Give the total as "{summary["sales"]}".')
    if "\0" in brief:  # PostgreSQL could not store it
        faults.append("Leave out control characters.")
    if wrong := unsupported_figures(brief, tool_results(messages, ["get_sales", "get_region"])):
        faults.append(f"No tool gave {', '.join(wrong)}. Copy figures exactly, with their signs.")
    return faults


def missed_regions(summary: dict[str, Any]) -> list[str]:
    regions = summary.get("regions", {})
    return [name for name, row in regions.items() if row.get("verdict") == "missed"]


def results_of(tool: str, messages: Sequence[BaseMessage]) -> list[dict[str, Any]]:
    return [json.loads(text) for text in tool_results(messages, [tool])]


class CheckedBrief(ToolGuard):
    """Put it before the approval gate."""

    def refusal(self, request: ToolCallRequest) -> ToolMessage | None:
        call = request.tool_call
        if call["name"] != "send_report":
            return None
        if not (faults := faults_of(str(call["args"].get("brief")), request.state["messages"])):
            return None
        text = f"Not sent. {' '.join(faults)}"
        return ToolMessage(text, name=call["name"], tool_call_id=call["id"], status="error")

    def wrap_model_call(self, request: Request, handler: Handler) -> Response | AIMessage:
        return _farewell(request) or handler(request)

    async def awrap_model_call(
        self, request: Request, handler: AsyncHandler
    ) -> Response | AIMessage:
        return _farewell(request) or await handler(request)


def _farewell(request: Request) -> AIMessage | None:
    """It saves a model call, and an approved report goes out even while the endpoint is down."""
    for message in reversed(request.messages):
        if not isinstance(message, ToolMessage):
            break
        if tool_results([message], ["send_report"]):
            return AIMessage("The report has been sent.")
    return None
