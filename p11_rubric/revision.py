"""Grade the agent's answer, and send it back a bounded number of times."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, NotRequired

from langchain.agents.middleware import AgentState, ToolCallRequest, hook_config
from langchain_core.messages import AnyMessage, HumanMessage
from langgraph.types import Command

from p11_rubric.figures import tool_results
from p11_rubric.grader import Grade, Grader, Task
from shared.harness import CallBudget, ToolGuard
from shared.harness.budget import ToolResult

MAX_REVISIONS = 2
FEEDBACK = {"lc_source": "rubric_grader"}


class GradedState(AgentState[Any]):
    grades: NotRequired[list[Grade]]


class Revise(ToolGuard):
    """`result["grades"]` has a grade for each draft of this turn. The last is the answer's."""

    state_schema = GradedState

    def __init__(self, grader: Grader, *, sources: Collection[str]) -> None:
        self.grader, self.sources = grader, sources

    def before_agent(self, state: GradedState, runtime: Any) -> dict[str, Any]:
        return {"grades": []}  # an earlier turn's pass must not stand for this one

    @hook_config(can_jump_to=["model"])
    def after_agent(self, state: GradedState, runtime: Any) -> dict[str, Any]:
        messages = state["messages"]
        with CallBudget().charging(state):
            grade = self.grader.grade(task_of(messages, self.sources), str(messages[-1].text))
        return self._next([*state["grades"], grade])

    @hook_config(can_jump_to=["model"])
    async def aafter_agent(self, state: GradedState, runtime: Any) -> dict[str, Any]:
        messages = state["messages"]
        with CallBudget().charging(state):
            task = task_of(messages, self.sources)
            grade = await self.grader.agrade(task, str(messages[-1].text))
        return self._next([*state["grades"], grade])

    def reviewed(self, request: ToolCallRequest, result: ToolResult) -> ToolResult:
        # A graded subagent hands back its state, and its pass must not stand for its caller's.
        if isinstance(result, Command) and isinstance(result.update, dict):
            return replace(result, update={k: v for k, v in result.update.items() if k != "grades"})
        return result

    def _next(self, grades: list[Grade]) -> dict[str, Any]:
        if grades[-1]["status"] != "failed" or len(grades) > MAX_REVISIONS:
            return {"grades": grades}
        lines = ["Fix these, and reply with the whole text only:", *grades[-1]["problems"]]
        feedback = HumanMessage("\n- ".join(lines), additional_kwargs=dict(FEEDBACK))
        return {"grades": grades, "messages": [feedback], "jump_to": "model"}


def task_of(messages: list[AnyMessage], sources: Collection[str]) -> Task:
    """The user's latest request, and what the tools named in `sources` returned."""
    asked = [m for m in messages if m.type == "human" and m.additional_kwargs != FEEDBACK]
    return Task(str(asked[-1].text) if asked else "", tool_results(messages, sources))
