"""Notice a model that goes in circles: nudge it once, then stop the run with the reason."""

from collections.abc import Sequence

from langchain.agents.middleware import ToolCallRequest
from langchain_core.messages import HumanMessage, ToolMessage

from p04_planning.steps import PLANNING_TOOL, Step, clip, done_so_far, steps_of
from shared.errors import RunStopped
from shared.harness import RequestEditor, ToolGuard
from shared.harness.request_editor import Request

LONGEST_CYCLE = 5
MAX_FAILURES = 2
FILE_TOOLS = {"ls", "read_file", "write_file", "edit_file", "delete", "glob", "grep"}
# Their errors, such as "no such file" or a malformed plan, are no sign of a broken tool.
NEVER_CLOSED = {*FILE_TOOLS, PLANNING_TOOL}


class LoopDetected(RunStopped):
    pass


class LoopGuard(RequestEditor, ToolGuard):
    """It keeps no counters: the messages are the record, so it holds across a resume."""

    def edit(self, request: Request) -> Request:
        steps = steps_of(request.state["messages"])
        if cycle := find_cycle(steps, extra=1):
            raise LoopDetected(
                f"Stopped a loop: the model kept repeating {cycle} with the same results, even "
                f"after a nudge. Give it a tool or an instruction for this case.\n"
                f"{done_so_far(steps)}"
            )
        notes = [_closed(tool) for tool in closed_tools(steps)]
        if cycle := find_cycle(steps):
            notes.append(
                f"You have repeated {cycle} with the same results. One more repeat ends the run. "
                "Do something else, or answer with what you know."
            )
        return request.override(messages=[*request.messages, *map(HumanMessage, notes)])

    def refusal(self, request: ToolCallRequest) -> ToolMessage | None:
        # The tool stays in the request, since a changed tool list would spoil the cached prefix.
        tool, call_id = request.tool_call["name"], request.tool_call["id"]
        if tool not in closed_tools(steps_of(request.state["messages"])):
            return None
        text = f"Not run: {_closed(tool)}"
        return ToolMessage(text, tool_call_id=call_id, name=tool, status="error")


def find_cycle(steps: Sequence[Step], extra: int = 0) -> str | None:
    """The calls of a cycle that the run has just gone round twice, and `extra` steps further."""
    everything = [set(step) for step in steps]
    # Rewording the plan between two equal calls is no progress.
    work = [{action for action in step if action.tool != PLANNING_TOOL} for step in steps]
    for history in (everything, [step for step in work if step]):
        for length in range(1, LONGEST_CYCLE + 1):
            tail = history[-(2 * length + extra) :]
            if len(tail) < 2 * length + extra or tail[length:] != tail[:-length]:
                continue
            actions = set().union(*tail)
            calls = sorted({action.call for action in actions})
            if len(calls) == len(actions):  # otherwise some call's result changes: that is polling
                return " and ".join(clip(call, 80) for call in calls)
    return None


def closed_tools(steps: Sequence[Step]) -> list[str]:
    """The tools that failed in two steps with no success in between."""
    failures: dict[str, int] = {}
    for step in steps:
        worked = {action.tool for action in step if not action.failed}
        for tool in {action.tool for action in step} - NEVER_CLOSED:
            failures[tool] = 0 if tool in worked else failures.get(tool, 0) + 1
    return sorted(tool for tool, count in failures.items() if count >= MAX_FAILURES)


def _closed(tool: str) -> str:
    return f"{tool} failed twice and is closed. Take another path, or say what you could not do."
