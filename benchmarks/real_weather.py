"""The weather question on real llama.cpp: the server's own token counts, and wall time."""

import time
from collections.abc import Callable, Iterator

from benchmarks.common import Result
from benchmarks.request_size import stock_agent
from p02_quickstart import quickstart
from shared.harness import Agent
from tests.real.llama import llama_endpoint


def ask(build: Callable[[], Agent], *, cached: bool) -> tuple[int, int, float]:
    """Model calls, input tokens and seconds. With the cache on, the second asking counts."""
    with llama_endpoint(prompt_cache=cached):
        agent = build()
        for _ in range(1 + cached):
            started = time.perf_counter()
            state = agent.invoke({"messages": quickstart.QUESTION}, {"recursion_limit": 12})
            seconds = time.perf_counter() - started
    usages = [each.usage_metadata for each in state["messages"] if each.type == "ai"]
    return len(usages), sum(usage["input_tokens"] for usage in usages), seconds


def measure() -> Iterator[Result]:
    for cached in (False, True):
        stock, ours = (ask(build, cached=cached) for build in (stock_agent, quickstart.build_agent))
        name = f"Weather question, prompt cache {'warm' if cached else 'off'}"
        yield Result(
            f"{name}: input tokens, stock/ours",
            f"{stock[1]:,} in {stock[0]} calls stock, {ours[1]:,} in {ours[0]} ours",
            stock[1] / ours[1],
            at_least=6,
            source="real server",
        )
        yield Result(
            f"{name}: time, stock/ours",
            f"{stock[2]:.1f} s stock, {ours[2]:.1f} s ours",
            stock[2] / ours[2],
            at_least=None if cached else 4,
            source="real server",
        )
