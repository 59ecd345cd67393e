"""Where a request's tokens went: by agent and model role, and by part of the request."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

from langchain_core.messages import BaseMessage, UsageMetadata

from shared.tokens import count_json, count_message

PARTS = ("instructions", "tool_schemas", "history", "tool_results")
_PART_OF = {"system": "instructions", "tool": "tool_results"}


class Line(TypedDict):
    """One model call, or a sum of calls. It is plain data, because checkpoints store it."""

    agent: str
    role: str
    model: str
    # calls, input, output, each of PARTS and, where they apply, cached and estimated_calls.
    counts: dict[str, int]


def estimate(messages: Sequence[BaseMessage], tools: Sequence[object]) -> dict[str, int]:
    """The input tokens of a call that is about to be made, by part."""
    parts = dict.fromkeys(PARTS, 0) | {"tool_schemas": count_json(tools)}
    for message in messages:
        parts[_PART_OF.get(message.type, "history")] += count_message(message)
    return parts


def charge(
    parts: Mapping[str, int], usage: UsageMetadata | None, reply: BaseMessage | None
) -> dict[str, int]:
    """The counts of a finished call. Without usage we estimate, so that the ceiling still holds."""
    if not usage or not usage["input_tokens"]:
        guess = {"input": sum(parts.values()), "output": count_message(reply) if reply else 0}
        return {"calls": 1, "estimated_calls": 1, **guess, **parts}
    counts = {"calls": 1, "input": usage["input_tokens"], "output": usage["output_tokens"]}
    if (cached := usage.get("input_token_details", {}).get("cache_read")) is not None:
        counts["cached"] = min(cached, counts["input"])
    # Endpoints report only the total, so it is shared out in the estimate's proportions.
    shares = {part: counts["input"] * n // (sum(parts.values()) or 1) for part, n in parts.items()}
    shares[max(shares, key=shares.__getitem__)] += counts["input"] - sum(shares.values())
    return counts | shares


def add(counts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    summed: dict[str, int] = {}
    for each in counts:
        for name, count in each.items():
            summed[name] = summed.get(name, 0) + count
    return summed


def itemize(lines: Iterable[Line]) -> list[Line]:
    """One line for each agent, role and model."""
    groups: dict[tuple[str, str, str], list[dict[str, int]]] = {}
    for line in lines:
        groups.setdefault((line["agent"], line["role"], line["model"]), []).append(line["counts"])
    return [
        Line(agent=agent, role=role, model=model, counts=add(counts))
        for (agent, role, model), counts in groups.items()
    ]


def bill_of(state: Mapping[str, Any]) -> list[Line]:
    """The bill so far, from an observed agent's result or from `get_state(...).values`."""
    return itemize(state.get("request", {}).get("bill", {}).values())


def total_tokens(lines: Iterable[Line]) -> int:
    return sum(line["counts"]["input"] + line["counts"]["output"] for line in lines)
