"""The order investigation, planned, guarded and checkpointed."""

import json
import sys
from typing import Any

from deepagents import create_deep_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import tool
from langgraph.types import Checkpointer

from p01_agent_loop.orders import CASES, LOOKUPS, ORDERS, cites_case
from p04_planning.limits import DEADLINE_SECONDS, MAX_STEPS, RunLimits
from p04_planning.loop_guard import LoopGuard
from p04_planning.options import add_flags, choose_thread
from p04_planning.progress import TrackProgress, progress_of, todo_list
from p04_planning.rollback import roll_back
from p04_planning.script import script
from p04_planning.side_effects import AtMostOnce
from p04_planning.steps import steps_of
from p04_planning.threads import FOLDER, open_checkpointer, saved_state
from shared.config import build_model
from shared.harness import MAX_MODEL_CALLS, Agent, harness
from shared.harness.request_editor import Middleware
from shared.runner import Chapter, Evidence, Run, run_chapter

QUESTION = "Why has order A1001 not shipped? Open a ticket for it."
SYSTEM_PROMPT = "Find the root cause of a late order. Give its case number in your answer."
TICKETS = FOLDER / "tickets.jsonl"


@tool
def open_ticket(order_id: str, cause: str) -> str:
    """Ask the support team to act on an order."""
    if order_id not in ORDERS:
        raise ValueError(f"there is no order {order_id!r}")
    FOLDER.mkdir(exist_ok=True)
    with TICKETS.open("a", encoding="utf-8") as tickets:
        print(json.dumps({"order_id": order_id, "cause": cause}, ensure_ascii=False), file=tickets)
    return f"Opened a ticket for {order_id}."


def build_agent(
    *,
    model: BaseChatModel | None = None,
    checkpointer: Checkpointer = None,
    max_steps: int = MAX_STEPS,
    deadline: float = DEADLINE_SECONDS,
    full_harness: bool = False,
) -> Agent:
    model = model or build_model()
    planning: list[Middleware] = [
        RunLimits(max_steps=max_steps, deadline=deadline),
        todo_list(),
        TrackProgress(),
        LoopGuard(),
        AtMostOnce({open_ticket.name: ["order_id"]}),
    ]
    budget = max(MAX_MODEL_CALLS, 2 * max_steps)  # with room for subagents and summaries
    return create_deep_agent(
        model=model,
        tools=[*LOOKUPS, open_ticket],
        system_prompt=SYSTEM_PROMPT,
        checkpointer=checkpointer,
        **harness(middleware=planning, max_model_calls=budget, full=full_harness),
    )


def scenario(run: Run) -> dict[str, Any]:
    args, thread = run.args, choose_thread(run.args)
    with open_checkpointer("planning") as checkpointer:
        agent = build_agent(
            checkpointer=checkpointer,
            max_steps=args.max_steps,
            deadline=args.deadline,
            full_harness=args.full_harness,
        )
        question = run.question
        if args.resume or args.rollback:
            saved_state(agent, thread)
            question = None  # sending the question again would start a new run
        if args.rollback:
            for effect in roll_back(agent, thread, args.to_step, args.prompt or "")["side_effects"]:
                run.terminal.say(f"not undone: {effect}", "yellow")
        run.details["thread"] = thread
        run.terminal.say(f"thread {thread}", "dim")
        # "sync" saves each step before the next one starts.
        state = agent.invoke(question, run.thread(thread), durability="sync")
    run.details["progress"] = progress = progress_of(state)
    run.checked = run.checked and progress["goal"] == QUESTION
    return state


def check(evidence: Evidence) -> list[str]:
    steps, case = steps_of(evidence.state["messages"]), CASES["A1001"]

    def results(tool: str) -> str:
        """The thread has the work done before a resume, and the evidence that of subagents."""
        saved = [a.result for step in steps for a in step if a.tool == tool and not a.failed]
        return " ".join(saved + evidence.results(tool))

    required = {
        "No todo was completed.": progress_of(evidence.state)["finished"],
        f"No lookup returned the case {case}.": case in results("get_restock"),
        "No ticket was opened for A1001.": "A1001" in results("open_ticket"),
        f"The final answer lacks the case {case}.": cites_case(evidence.final_answer, "A1001"),
    }
    return [complaint for complaint, found in required.items() if not found]


CHAPTER = Chapter(
    scene="planning",
    summary="Investigate an order with a plan, a loop guard, limits and checkpoints.",
    prompt=QUESTION,
    scenario=scenario,
    check=check,
    script=script,
    flags=add_flags,
    asks=lambda args: not (args.resume or args.rollback),
)


def main() -> None:
    sys.exit(run_chapter(CHAPTER))


if __name__ == "__main__":
    main()
