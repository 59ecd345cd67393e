"""Request bytes for the weather question: stock against the quickstart."""

from collections.abc import Callable, Iterator

from deepagents import create_deep_agent

from benchmarks.common import Result, stock_model
from p02_quickstart import quickstart
from p02_quickstart.script import SCRIPT
from shared.harness import Agent
from shared.offline import offline_endpoint


def stock_agent() -> Agent:
    return create_deep_agent(
        model=stock_model(), tools=[quickstart.get_weather], system_prompt=quickstart.SYSTEM_PROMPT
    )


def request_bytes(build: Callable[[], Agent]) -> int:
    with offline_endpoint(SCRIPT) as server:
        build().invoke({"messages": quickstart.QUESTION})
    return sum(request.size for request in server.requests)


def measure() -> Iterator[Result]:
    stock, ours = request_bytes(stock_agent), request_bytes(quickstart.build_agent)
    figures = f"{stock:,} stock, {ours:,} ours"
    yield Result("Weather question: request bytes, stock/ours", figures, stock / ours, at_least=8)
