"""A customer-service agent whose tools all come from a registry."""

import json
import re
import sys
from argparse import ArgumentParser
from typing import Any

from deepagents import create_deep_agent
from langchain_core.language_models import BaseChatModel
from langgraph.types import Checkpointer

from p03_tools.registry import PARALLEL_CALLS, Caller, Registry
from p03_tools.script import SCRIPT
from p03_tools.shop import sign_in
from p03_tools.shop_tools import SHOP
from shared.config import build_model
from shared.errors import RunStopped
from shared.harness import Agent, harness
from shared.runner import Chapter, Evidence, Run, run_chapter

QUESTION = (
    "Check orders A-1001 and A-1002, and open a ticket for the one that is delayed. "
    "How many orders are delayed in all?"
)
SYSTEM_PROMPT = (
    "You are a shop's customer service. Take every fact from a tool, and write numbers in digits. "
    "Make independent calls together."
)
SCOPES = {"orders:read", "tickets:write"}


def build_agent(
    *,
    model: BaseChatModel | None = None,
    registry: Registry = SHOP,
    checkpointer: Checkpointer = None,
    full_harness: bool = False,
) -> Agent:
    """One agent serves every tenant: invoke it with `context=Caller(...)`."""
    model = model or build_model()
    return create_deep_agent(
        model=model,
        tools=registry.tools(),
        system_prompt=SYSTEM_PROMPT,
        interrupt_on=registry.interrupt_on(),
        context_schema=Caller,
        checkpointer=checkpointer,
        **harness(middleware=registry.middleware(), full=full_harness),
    ).with_config(max_concurrency=PARALLEL_CALLS)


def scenario(run: Run) -> dict[str, Any]:
    caller = sign_in(run.args.tenant, SCOPES)
    agent = build_agent(full_harness=run.args.full_harness)
    state = agent.invoke(run.question, run.config, context=caller)
    if "__interrupt__" in state:
        raise RunStopped(
            "A tool needs approval, so it was not run. Chapter 9 shows how to give it."
        )
    return state


def check(evidence: Evidence) -> list[str]:
    looked_up = {json.loads(result)["id"] for result in evidence.results("get_order")}
    ticketed = re.findall(r"A-\d+", " ".join(evidence.results("open_ticket")))
    delayed = {_delayed(json.loads(result)) for result in evidence.results("list_orders")}
    stated = set(map(int, re.findall(r"\d{1,9}", evidence.final_answer.replace(",", ""))))
    required = {
        "get_order did not return both orders.": looked_up >= {"A-1001", "A-1002"},
        "There is not exactly one new ticket, for A-1002.": ticketed == ["A-1002"],
        "The answer lacks a count of delayed orders from list_orders.": delayed & stated,
    }
    return [complaint for complaint, found in required.items() if not found]


def _delayed(listing: dict[str, Any]) -> int | None:
    count: int | None = listing["statistics"].get("status", {}).get("counts", {}).get("delayed")
    return count


def flags(parser: ArgumentParser) -> None:
    parser.add_argument("--tenant", default="acme", help="whose orders: acme (default) or globex")


CHAPTER = Chapter(
    scene="tools",
    summary="Serve a customer from a SQLite database, through a tool registry.",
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
