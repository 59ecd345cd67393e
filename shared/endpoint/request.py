"""Turn LangChain messages into a history that strict servers accept."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    SystemMessage,
    ToolMessage,
    convert_to_openai_data_block,
    is_data_content_block,
)

from shared.profiles import Profile

Json = dict[str, Any]
_ATTACHMENTS = {"image_url", "input_audio", "file"}
_SENT_ELSEWHERE = {"reasoning", "thinking", "redacted_thinking", "tool_call", "tool_use"}


def shape_messages(messages: Sequence[BaseMessage], profile: Profile) -> list[Json]:
    """One leading system string, each tool call followed by its result, no doubled speaker."""
    system = [_text(_parts(message)) for message in messages if _role(message) == "system"]
    shaped: list[Json] = []
    if any(system):
        shaped.append({"role": "system", "content": "\n\n".join(filter(None, system))})
    for turn in _turns(messages, profile):
        previous = shaped[-1] if shaped else {}
        if turn["role"] == previous.get("role") != "tool":
            turn["content"] = shaped.pop()["content"] + turn["content"]
        shaped.append(turn)
    for turn in shaped:
        parts = turn["content"]
        if isinstance(parts, list) and (turn["role"] != "user" or not _attachments(parts)):
            turn["content"] = _text(parts) or (None if "tool_calls" in turn else "")
    return shaped


def _turns(messages: Sequence[BaseMessage], profile: Profile) -> Iterator[Json]:
    results = _results_by_call(messages)
    answers = {id(result) for result in results.values()}
    for position, message in enumerate(messages):
        role = _role(message)
        if role == "system" or id(message) in answers:
            continue
        parts = _parts(message)
        if isinstance(message, AIMessage) and (calls := _calls(message, position)):
            reasoning = _reasoning(message, profile)
            if profile.reasoning_required and not reasoning:
                reasoning = {"reasoning_content": " "}  # the call came from another model
            yield {"role": role, "content": parts, "tool_calls": calls, **reasoning}
            yield from _results(
                [(call["id"], results.get((position, call["id"]))) for call in calls]
            )
        elif isinstance(message, ToolMessage):
            yield {"role": "user", "content": [_part("Result of an earlier tool call:"), *parts]}
        elif role == "user" or _text(parts):
            yield {"role": role, "content": parts, **_reasoning(message, profile)}


def _results_by_call(messages: Sequence[BaseMessage]) -> dict[tuple[int, str], ToolMessage]:
    """Pair each result with the latest call that has its id, since some servers reuse ids."""
    waiting: dict[str | None, int] = {}
    results = {}
    for position, message in enumerate(messages):
        if isinstance(message, AIMessage):
            waiting.update((call["id"], position) for call in message.tool_calls)
            waiting.update((call["id"], position) for call in message.invalid_tool_calls)
        elif isinstance(message, ToolMessage) and message.tool_call_id in waiting:
            results[waiting.pop(message.tool_call_id), message.tool_call_id] = message
    return results


def _calls(message: AIMessage, position: int) -> list[Json]:
    # Broken arguments are never sent back: servers that parse the history refuse them.
    calls = [(call["id"], call["name"], call["args"]) for call in message.tool_calls]
    calls += [(call["id"], call["name"] or "unknown", {}) for call in message.invalid_tool_calls]
    extras = message.additional_kwargs.get("extra_content", {})
    return [
        {
            "id": call_id or f"call_{position}_{number}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(args, ensure_ascii=False)},
            **({"extra_content": extras[call_id]} if call_id in extras else {}),
        }
        for number, (call_id, name, args) in enumerate(calls)
    ]


def _results(results: list[tuple[str, ToolMessage | None]]) -> Iterator[Json]:
    attachments = []
    for call_id, result in results:
        parts = _parts(result) if result else [_part("No result was recorded for this call.")]
        attachments += _attachments(parts)
        text = _text(parts) or ("Attached below." if _attachments(parts) else "(no output)")
        yield {"role": "tool", "tool_call_id": call_id, "content": text}
    if attachments:  # only a user message may carry them
        yield {"role": "user", "content": [_part("From the tool results:"), *attachments]}


def _reasoning(message: BaseMessage, profile: Profile) -> Json:
    kept, name = message.additional_kwargs, profile.reasoning_field
    if name == "reasoning_details":
        if kept.get(name):
            return {name: kept[name]}
        name = "reasoning"
    return {name: kept["reasoning_content"]} if name and kept.get("reasoning_content") else {}


def _role(message: BaseMessage) -> str:
    named = getattr(message, "role", None)
    if isinstance(message, SystemMessage) or named in ("system", "developer"):
        return "system"
    return "assistant" if isinstance(message, AIMessage) or named == "assistant" else "user"


def _parts(message: BaseMessage) -> list[Json]:
    blocks = [message.content] if isinstance(message.content, str) else message.content
    parts = []
    for block in blocks:
        kind = "text" if isinstance(block, str) else block.get("type")
        if isinstance(block, str) or (kind in ("text", "text-plain") and "text" in block):
            text = block if isinstance(block, str) else block["text"]
            parts += [_part(text)] if text else []
        elif kind in ("image", "audio", "file") and is_data_content_block(block):
            parts.append(convert_to_openai_data_block(block))
        elif kind in _ATTACHMENTS:
            parts.append({"type": kind, kind: block[kind]})
        elif kind in ("video", "video_url"):
            parts.append(_part("[A video was left out: Chat Completions cannot carry one.]"))
        elif kind not in _SENT_ELSEWHERE:
            parts.append(_part(json.dumps(block, ensure_ascii=False, default=str)))
    return parts


def _part(text: str) -> Json:
    return {"type": "text", "text": text}


def _text(parts: list[Json]) -> str:
    return "\n\n".join(part["text"] for part in parts if part["type"] == "text")


def _attachments(parts: list[Json]) -> list[Json]:
    return [part for part in parts if part["type"] != "text"]
