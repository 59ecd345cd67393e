"""Actions that wait, and decisions on them. Both are plain data, to store or to send."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import ToolException
from langgraph.types import Command, Interrupt

from p03_tools.registry import Registry
from shared.errors import ConfigError
from shared.harness import Agent


class Action(TypedDict):
    id: str  # of its interrupt
    tool: str
    args: dict[str, Any]


class Decision(TypedDict):
    action: Action
    # In the form that HumanInTheLoopMiddleware takes: `type` is approve, edit or reject.
    answer: dict[str, Any]
    by: str
    at: str


def pending(agent: Agent, config: RunnableConfig) -> list[Action]:
    """What the thread is waiting for, in its subagents too."""
    return actions_of(agent.get_state(config).interrupts)


async def apending(agent: Agent, config: RunnableConfig) -> list[Action]:
    """Inside an event loop, async checkpointers refuse `get_state`."""
    return actions_of((await agent.aget_state(config)).interrupts)


def approve(action: Action, *, by: str) -> Decision:
    return _decision(action, {"type": "approve"}, by)


def reject(action: Action, reason: str, *, by: str) -> Decision:
    if not reason.strip():
        raise ConfigError("A rejection needs a reason: the model reads it, and the log keeps it.")
    return _decision(action, {"type": "reject", "message": reason}, by)


def edit(action: Action, changes: Mapping[str, Any], registry: Registry, *, by: str) -> Decision:
    """Approve with some arguments changed. A bad edit is refused here, and the action waits on."""
    name, args = action["tool"], {**action["args"], **changes}
    if name not in registry.entries:
        raise ConfigError(f"{name} has no registry entry to check an edit. Approve or reject it.")
    try:
        registry.entries[name].validate(args)
    except ToolException as error:
        raise ConfigError(str(error).removeprefix("Error: ")) from None
    return _decision(action, {"type": "edit", "edited_action": {"name": name, "args": args}}, by)


def resume(*decisions: Decision) -> Command[Any]:
    """The input for `invoke` that answers these interrupts only. Sent again, it answers nothing."""
    return Command(resume={each["action"]["id"]: each["answer"] for each in decisions})


def actions_of(interrupts: Iterable[Interrupt]) -> list[Action]:
    return [
        {"id": each.id, "tool": each.value["name"], "args": each.value["args"]}
        for each in interrupts
        if isinstance(each.value, dict) and each.value.get("type") == "tool_approval"
    ]


def _decision(action: Action, answer: dict[str, Any], by: str) -> Decision:
    if not by.strip():
        raise ConfigError("A decision needs the name of the person who made it.")
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return {"action": action, "answer": answer, "by": by, "at": now}
