"""Write a scripted reply as Chat Completions, plain or streamed, with estimated usage."""

import json
import random
import string
import uuid

from shared.offline.script import Json, Raw, Reply, Request, events
from shared.tokens import count_request, count_text

PIECE = 16


def to_wire(reply: Reply, request: Request) -> Raw:
    calls = [(name, _json(arguments), _new_id()) for name, arguments in reply.calls]
    sent = count_request(request.body)
    received = 1 + count_text(reply.reasoning + reply.text + "".join(n + a for n, a, _ in calls))
    usage = {"prompt_tokens": sent, "completion_tokens": received, "total_tokens": sent + received}
    head = {"id": f"scripted-{uuid.uuid4().hex}", "created": 0, "model": request.body["model"]}
    finish = {
        "index": 0,
        "finish_reason": reply.finish_reason or ("tool_calls" if calls else "stop"),
    }

    if not request.body.get("stream"):
        message: Json = {"role": "assistant", "content": reply.text or None}
        if calls:
            message["tool_calls"] = [_call(*each) for each in calls]
        if reply.reasoning:
            message["reasoning_content"] = reply.reasoning
        choices = [{**finish, "message": message}]
        return Raw({**head, "object": "chat.completion", "choices": choices, "usage": usage})

    deltas: list[Json] = [{"role": "assistant", "content": ""}]
    deltas += [{"reasoning_content": piece} for piece in _pieces(reply.reasoning)]
    deltas += [{"content": piece} for piece in _pieces(reply.text)]
    for index, (name, arguments, call_id) in enumerate(calls):
        fragments = [{"function": {"arguments": piece}} for piece in _pieces(arguments)]
        fragments.insert(0, _call(name, "", call_id))
        deltas += [{"tool_calls": [{"index": index, **fragment}]} for fragment in fragments]
    chunks: list[Json] = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    chunks.append({"choices": [{**finish, "delta": {}}]})
    if request.body.get("stream_options", {}).get("include_usage"):
        chunks.append({"choices": [], "usage": usage})
    return events(*({**head, "object": "chat.completion.chunk", **c} for c in chunks), "[DONE]")


def _new_id() -> str:
    """Letters only, so that the estimated usage is the same in every run."""
    return "call_" + "".join(random.choices(string.ascii_lowercase, k=12))


def _call(name: str, arguments: str, call_id: str) -> Json:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def _json(arguments: Json | str) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)


def _pieces(text: str) -> list[str]:
    return [text[start : start + PIECE] for start in range(0, len(text), PIECE)]
