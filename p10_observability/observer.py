"""One callback on the graph sees every call, also those that pass no middleware.

agent = observe(create_deep_agent(..., **harness(middleware=[SaveRequest()])))
agent.invoke(question, {"metadata": {"request_id": "job-1"}})  # the id is optional
"""

import uuid
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage, UsageMetadata
from langchain_core.outputs import LLMResult
from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp, GraphInterrupt
from langgraph.pregel._read import ChannelRead
from langgraph.types import Command
from opentelemetry.trace import Span, StatusCode, set_span_in_context

from p10_observability.bill import Line, charge, estimate
from p10_observability.payloads import clip, transcript, version
from p10_observability.request import HEADER, Leg, current_run, legs, valid_id
from p10_observability.tracing import tracer
from shared.endpoint import outgoing_headers
from shared.errors import ConfigError
from shared.harness import Agent

MAX_TOKENS = 500_000


def observe(agent: Agent, *, max_tokens: int = MAX_TOKENS) -> Agent:
    """Give each run a request id, a trace, a bill and a ceiling on input plus output tokens."""
    if "request" not in agent.channels:
        raise ConfigError("An observed agent needs harness(middleware=[SaveRequest()]).")
    if max_tokens < 1:
        raise ConfigError(f"The token ceiling must be at least 1, not {max_tokens}.")
    tracer()  # a bad OTEL_ setting fails now, not in mid-run
    return agent.with_config(callbacks=[_OBSERVER], metadata={"token_ceiling": max_tokens})


@dataclass
class _Run:
    """A LangChain run that is under way. Graph nodes share the span of what contains them."""

    leg: Leg
    root: UUID
    span: Span
    owns_span: bool = False
    paused: bool = False
    # For a model call: whose it is, and its estimated input.
    line: Line | None = None
    children: set[UUID] = field(default_factory=set)


class Observer(BaseCallbackHandler):
    # The ceiling must be able to raise, and the header must be set in the caller's context.
    raise_error = run_inline = True

    def __init__(self) -> None:
        self._runs: dict[UUID | None, _Run] = {}

    def on_chain_start(self, serialized: Any, inputs: Any, *, run_id: UUID, **call: Any) -> None:
        if parent := self._parent(call):
            self._start(run_id, parent)
            return
        metadata, resumed = call["metadata"], inputs is None or isinstance(inputs, Command)
        request_id = valid_id(metadata.get("request_id") or uuid.uuid4().hex)
        legs[run_id] = leg = Leg(request_id, metadata["token_ceiling"], resumed=resumed)
        span = _span("resume" if resumed else "run", "AGENT", None, {})
        self._runs[run_id] = _Run(leg, run_id, span, owns_span=True)

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **call: Any) -> None:
        run = self._runs.get(run_id)
        if run and run.root == run_id and isinstance(outputs, dict):
            run.leg.restore(outputs.get("request"))  # a resume may end without any call
        self._end(run_id)

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **call: Any
    ) -> None:
        if not (parent := self._parent(call)):
            return
        [sent], metadata = messages, call["metadata"]
        tools = call["invocation_params"].get("tools") or []
        line = Line(
            agent=_agent(metadata),
            role=metadata.get("model_role", "unknown"),
            model=metadata.get("ls_model_name", "unknown"),
            counts=estimate(sent, tools),
        )
        parent.leg.reserve(run_id, sum(line["counts"].values()))
        # This lasts until the graph node ends: each node runs in its own copy of the context.
        outgoing_headers.set({**(outgoing_headers.get() or {}), HEADER: parent.leg.request_id})
        attributes = {
            "gen_ai.agent.name": line["agent"],
            "gen_ai.request.model": line["model"],
            "model_role": line["role"],
            "prompt_version": version([each.content for each in sent if each.type == "system"]),
            "tools_version": version(tools),
            "input.value": transcript(sent),
        }
        span = _span(f"chat {line['model']}", "LLM", parent.span, attributes)
        self._start(run_id, parent, span).line = line

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **call: Any) -> None:
        reply: AIMessage = response.generations[0][0].message  # type: ignore[union-attr,assignment]
        self._bill(run_id, reply.usage_metadata, reply)
        self._end(run_id, output=transcript([reply]))

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **call: Any) -> None:
        self._bill(run_id, getattr(error, "usage", None), None)  # a bad reply is paid for too
        self._end(run_id, error=error)

    def on_tool_start(self, serialized: Any, input_str: str, *, run_id: UUID, **call: Any) -> None:
        if parent := self._parent(call):
            arguments = input_str if call.get("inputs") is None else call["inputs"]
            attributes = {
                "gen_ai.agent.name": _agent(call["metadata"]),
                "gen_ai.tool.name": serialized["name"],
                "input.value": clip(arguments),
            }
            self._start(run_id, parent, _span(serialized["name"], "TOOL", parent.span, attributes))

    def on_tool_end(self, output: Any, *, run_id: UUID, **call: Any) -> None:
        if isinstance(output, Command) and isinstance(output.update, dict):
            output = (output.update.get("messages") or [""])[-1]
        text = clip(getattr(output, "content", output))
        failed = getattr(output, "status", None) == "error"
        self._end(run_id, output=text, error=text if failed else None)

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **call: Any) -> None:
        self._end(run_id, error=error)

    on_tool_error = on_chain_error

    def _parent(self, call: dict[str, Any]) -> _Run | None:
        # The direct parent may be a run that we never saw, such as one of LangSmith's own.
        parent_id = call["parent_run_id"] if call["parent_run_id"] in self._runs else current_run()
        parent = self._runs.get(parent_id)
        if parent and parent.leg.awaits_checkpoint and parent_id != parent.root:
            # The run resumed in a node that SaveRequest does not wrap, such as a grader's.
            parent.leg.restore(ChannelRead.do_read(get_config(), select=["request"]).get("request"))
        return parent

    def _start(self, run_id: UUID, parent: _Run, span: Span | None = None) -> _Run:
        run = _Run(parent.leg, parent.root, span or parent.span, owns_span=span is not None)
        self._runs[run_id], legs[run_id] = run, run.leg
        parent.children.add(run_id)
        return run

    def _bill(self, run_id: UUID, usage: UsageMetadata | None, reply: AIMessage | None) -> None:
        run = self._runs.get(run_id)
        if run and run.line and (usage or reply):
            counts = charge(run.line["counts"], usage, reply)
            run.leg.add(run_id, {**run.line, "counts": counts})
            run.span.set_attributes({f"bill.{name}": count for name, count in counts.items()})
            run.span.set_attribute("gen_ai.usage.input_tokens", counts["input"])
            run.span.set_attribute("gen_ai.usage.output_tokens", counts["output"])

    def _end(
        self, run_id: UUID, *, output: str | None = None, error: BaseException | str | None = None
    ) -> None:
        if not (run := self._runs.pop(run_id, None)):
            return
        del legs[run_id]
        run.leg.release(run_id)
        for child in list(run.children):  # a cancelled or refused call reports no end of its own
            self._end(child, error="It had not finished when its caller did.")
        if isinstance(error, GraphInterrupt) and (root := self._runs.get(run.root)):
            run.paused = root.paused = True
        if not run.owns_span:
            return
        status = "paused" if run.paused else "ok"
        if error and not isinstance(error, GraphBubbleUp):
            cause = clip(error if isinstance(error, str) else f"{type(error).__name__}: {error}")
            status, output = "error", cause
            run.span.set_status(StatusCode.ERROR, cause)
        run.span.set_attributes({"request_id": run.leg.request_id, "status": status})
        if output is not None:
            run.span.set_attribute("output.value", output)
        run.span.end()


def _span(name: str, kind: str, parent: Span | None, attributes: dict[str, str]) -> Span:
    """Without a parent it joins the application's current span, if there is one."""
    context = set_span_in_context(parent) if parent else None
    return tracer().start_span(
        name, context, attributes={"openinference.span.kind": kind, **attributes}
    )


def _agent(metadata: dict[str, Any]) -> str:
    name = metadata.get("lc_agent_name") or "main"
    return f"{name} (summary)" if metadata.get("lc_source") == "summarization" else str(name)


# There is one, so an observed agent inside another is not counted twice.
_OBSERVER = Observer()
