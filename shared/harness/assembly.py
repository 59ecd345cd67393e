"""Put the safe defaults on an agent and on each of its subagents."""

from collections.abc import Collection, Sequence
from typing import Any, TypedDict

from deepagents import CompiledSubAgent, SubAgent
from deepagents.backends import BackendProtocol, StateBackend
from deepagents.middleware.subagents import GENERAL_PURPOSE_SUBAGENT
from langgraph.graph.state import CompiledStateGraph

from shared.harness.budget import MAX_MODEL_CALLS, CallBudget
from shared.harness.compaction import compaction
from shared.harness.on_demand import BUILT_IN_TOOLS, on_demand
from shared.harness.request_editor import Middleware
from shared.harness.tool_errors import tool_errors

Agent = CompiledStateGraph[Any, Any, Any, Any]


class Harness(TypedDict):
    middleware: list[Middleware]
    subagents: list[SubAgent | CompiledSubAgent]
    backend: BackendProtocol


def harness(
    *,
    middleware: Sequence[Middleware] = (),
    main_only: Sequence[Middleware] = (),
    subagents: Sequence[SubAgent | CompiledSubAgent] = (),
    backend: BackendProtocol | None = None,
    show: Collection[str] = (),
    full: bool = False,
    max_model_calls: int = MAX_MODEL_CALLS,
    compact_above: int | None = None,
) -> Harness:
    """The `middleware`, `subagents` and `backend` arguments of `create_deep_agent`.

    Stock subagents inherit no middleware, so here `middleware` goes to every agent, and
    `main_only` to the main one. Built-in tools load on demand, except those named in `show`;
    `full` sends them all, as stock does. History is summarized as it nears the window or, to save
    tokens, once it passes `compact_above` tokens.
    """
    if unknown := set(show) - set(BUILT_IN_TOOLS):
        raise ValueError(f"Not built-in tools: {sorted(unknown)}. Choose from {BUILT_IN_TOOLS}.")
    files = backend or StateBackend()
    hidden = [] if full else [name for name in BUILT_IN_TOOLS if name not in show]
    *stock_off, compactor = compaction(files, above=compact_above, max_calls=max_model_calls)

    def stack(own: Sequence[Middleware], hidden: Sequence[str]) -> list[Middleware]:
        before_summary, after_summary = on_demand(hidden)
        # Outermost first: the summarizer must see the model, tools and prompt that are really sent.
        return [
            *stock_off,
            CallBudget(max_model_calls),
            tool_errors(),
            *middleware,
            *own,
            *before_summary,
            compactor,
            *after_summary,
        ]

    def guarded(spec: SubAgent | CompiledSubAgent) -> SubAgent | CompiledSubAgent:
        if "runnable" in spec:  # already built: only the budget reaches it
            return spec
        own = stack(spec.get("middleware", []), [name for name in hidden if name != "task"])
        return {**spec, "middleware": own}

    declared = {spec["name"] for spec in subagents}
    general = [] if GENERAL_PURPOSE_SUBAGENT["name"] in declared else [GENERAL_PURPOSE_SUBAGENT]
    return {
        "middleware": stack(main_only, hidden),
        "subagents": [guarded(spec) for spec in (*general, *subagents)],
        "backend": files,
    }
