"""One job, three designs: a fixed chain, a ReAct loop and a deep agent."""

import json
import re
import sys
from collections import Counter
from dataclasses import asdict
from typing import Any

from deepagents import create_deep_agent
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.runnables import Runnable, RunnableLambda

from p01_agent_loop.comparison import attempt, table
from p01_agent_loop.orders import CASES, LOOKUPS, get_order, get_restock, get_stock
from p01_agent_loop.script import SCRIPT
from shared.config import build_model
from shared.harness import Agent, CallBudget, harness
from shared.runner import Chapter, Evidence, Run, run_chapter

SYSTEM_PROMPT = (
    "Find the root cause of a late order. If a system is down, try another. "
    "Answer in one sentence, with the case number from the records."
)
MAX_CALLS = 10  # for one question; the longest path takes four
MUST_SOLVE = {"chain": ["A1001"], "ReAct loop": ["A1001", "A1002"], "deep agent": list(CASES)}


def look_up_stock_out(question: str) -> list[str]:
    """The one path that the chain's author foresaw: order, stock, restock."""
    order_id = re.search(r"A\d{4,}", question, re.IGNORECASE)
    records = [get_order.invoke(order_id[0] if order_id else "")]
    for lookup, key in ((get_stock, "sku"), (get_restock, "restock_id")):
        if found := json.loads(records[-1]).get(key):
            records.append(lookup.invoke(found))
    return records


def build_chain(model: BaseChatModel) -> Runnable[Any, Any]:
    def chain(given: dict[str, str]) -> dict[str, Any]:
        question = given["messages"]
        facts = HumanMessage("\n".join([question, *look_up_stock_out(question)]))
        return {"messages": [facts, model.invoke([SystemMessage(SYSTEM_PROMPT), facts])]}

    return RunnableLambda(chain)


def build_loop(model: BaseChatModel) -> Agent:
    budget = CallBudget(MAX_CALLS)
    return create_agent(model, LOOKUPS, system_prompt=SYSTEM_PROMPT, middleware=[budget])


def build_agent(*, model: BaseChatModel | None = None, full_harness: bool = False) -> Agent:
    model = model or build_model()
    return create_deep_agent(
        model=model,
        tools=LOOKUPS,
        system_prompt=SYSTEM_PROMPT,
        **harness(max_model_calls=MAX_CALLS, full=full_harness),
    )


def scenario(run: Run) -> dict[str, Any]:
    model = build_model()
    designs = {
        "chain": build_chain(model),
        "ReAct loop": build_loop(model),
        "deep agent": build_agent(model=model, full_harness=run.args.full_harness),
    }
    attempts = []
    for order in [None] if run.args.prompt else CASES:
        question = run.args.prompt or f"Why has order {order} not shipped?"
        for design, runnable in designs.items():
            run.terminal.say(f"{design}: {question}", "bold")
            latest = attempt(design, runnable, question, order, run.config)
            attempts.append(latest)
            if not run.args.stream or latest.outcome in ("crashed", "gave up"):
                run.terminal.say(latest.answer)
    run.terminal.show(table(attempts))
    run.details["comparison"] = [asdict(each) for each in attempts]
    solved = [(each.design, each.order) for each in attempts if each.outcome == "solved"]
    wins = Counter(design for design, _ in solved)
    score = ", ".join(f"{design} {wins[design]}" for design in designs)
    answer = latest.answer if run.args.prompt else f"Solved, of {len(CASES)} orders: {score}."
    return {"solved": solved, "answer": answer}


def check(evidence: Evidence) -> list[str]:
    return [
        f"The {design} did not look up and report the cause for {order}."
        for design, orders in MUST_SOLVE.items()
        for order in orders
        if (design, order) not in evidence.state["solved"]
    ]


CHAPTER = Chapter(
    scene="agent_loop",
    summary="Do one job as a fixed chain, a ReAct loop and a deep agent, and compare them.",
    prompt="Why has this order not shipped?",
    scenario=scenario,
    check=check,
    script=SCRIPT,
)


def main() -> None:
    sys.exit(run_chapter(CHAPTER))


if __name__ == "__main__":
    main()
