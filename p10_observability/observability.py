"""Investigate an incident under one request id, with a trace, a bill and three savings."""

import sys
import uuid
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from deepagents import SubAgent, create_deep_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import ToolException, tool

from p03_tools.bounded import bounded
from p07_context.window import SlidingWindow
from p10_observability.bill import bill_of
from p10_observability.log_service import CAUSE, CHAIN, COLUMNS, log_service
from p10_observability.observer import MAX_TOKENS, observe
from p10_observability.prices import read_prices
from p10_observability.request import HEADER, SaveRequest, request_headers
from p10_observability.script import SCRIPT
from p10_observability.show import bill_in, read_trace
from p10_observability.statement import print_bill, statement
from p10_observability.tracing import trace_file, tracing_is_on
from shared.config import build_model
from shared.harness import Agent, harness
from shared.runner import Chapter, Evidence, Run, run_chapter

QUESTION = "Why was the checkout service slow last night?"
SYSTEM_PROMPT = (
    "You lead incident reviews. Give log lookups to the investigator subagent. "
    "Then state the root cause, and quote the whole path word for word."
)
INVESTIGATOR: SubAgent = {
    "name": "investigator",
    "description": "Follows a slow service's waits to their cause.",
    "system_prompt": (
        "Call slow_requests for the slow service, then for the service that it waited on, until "
        "the wait is not on a service. Older messages are dropped, so write the whole path so far "
        "in every reply, the last one too, as in 'Path: a > b > cause'."
    ),
}
# The primary model plans and concludes. The fast one does the routine lookups.
TIERS = {"main": "DEEPAGENT_MODEL", "investigator": "DEEPAGENT_FAST_MODEL"}
WINDOW = 6  # the instructions, the task, and the last two lookups


@tool(response_format="content_and_artifact")
def slow_requests(service: str) -> tuple[str, str]:
    """Last night's requests to a service, slowest first, with what each one waited on."""
    response = log_service().get("/", params={"service": service}, headers=request_headers())
    if response.is_error:
        raise ToolException(f"{service} is not a service. Choose from {', '.join(sorted(CHAIN))}.")
    return bounded(COLUMNS, response.json(), top_by="ms"), response.headers[HEADER]


def build_agent(
    *, model: BaseChatModel | None = None, full_harness: bool = False, max_tokens: int = MAX_TOKENS
) -> Agent:
    """A `model` that you pass serves both tiers."""
    models = {agent: model or build_model(model_env=role) for agent, role in TIERS.items()}
    investigator: SubAgent = {
        **INVESTIGATOR,
        "model": models["investigator"],
        "tools": [slow_requests],
        "middleware": [SlidingWindow(WINDOW)],
    }
    agent = create_deep_agent(
        model=models["main"],
        system_prompt=SYSTEM_PROMPT,
        **harness(
            middleware=[SaveRequest()],
            subagents=[investigator],
            show=["task"],
            full=full_harness,
        ),
    )
    return observe(agent, max_tokens=max_tokens)


def scenario(run: Run) -> dict[str, Any]:
    prices = read_prices(run.args.prices) if run.args.prices else {}
    agent = build_agent(full_harness=run.args.full_harness, max_tokens=run.args.max_tokens)
    run.details["request_id"] = request_id = uuid.uuid4().hex
    if tracing_is_on():
        run.terminal.say(f"trace: python -m p10_observability.show {request_id}", "dim")
    state = agent.invoke(run.question, {**run.config, "metadata": {"request_id": request_id}})
    run.details["bill"] = statement(bill_of(state), prices)
    print_bill(run.terminal, bill_of(state), prices)
    return state


def check(evidence: Evidence) -> list[str]:
    request_id, bill = evidence.state["request"]["id"], bill_of(evidence.state)
    echoed = {each.artifact for each in evidence.tool_results if each.artifact is not None}
    trace = trace_file(request_id)
    traced = bill_in(read_trace(trace)) if trace.exists() else []
    in_trace = all(line in traced for line in bill)
    required = {
        "No lookup reached the cause.": CAUSE in "".join(evidence.results("slow_requests")),
        "The answer lacks part of the path.": all(
            name in evidence.final_answer.lower() for name in (*CHAIN, CAUSE.partition(":")[2])
        ),
        "The log service did not get the request id.": echoed == {request_id},
        "The fast model did no work.": any(line["role"] == "fast" for line in bill),
        "The bill misses calls.": sum(n["counts"]["calls"] for n in bill) == evidence.model_calls,
        "The trace does not match the bill.": in_trace or not tracing_is_on(),
    }
    return [complaint for complaint, found in required.items() if not found]


def flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--max-tokens", type=int, default=MAX_TOKENS, metavar="N", help="the run's token ceiling")
    add("--prices", type=Path, metavar="FILE", help="TOML with your prices per million tokens")


CHAPTER = Chapter(
    scene="observability",
    summary="Trace and bill an agent that investigates an incident.",
    prompt=QUESTION,
    scenario=scenario,
    check=check,
    script=SCRIPT,
    flags=flags,
)


def main() -> None:
    sys.exit(run_chapter(CHAPTER))


if __name__ == "__main__":
    main()
