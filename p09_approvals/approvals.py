"""An agent that can refund money and send contracts, but only once a person has said so."""

import sys
from typing import Any

from deepagents import create_deep_agent
from langchain_core.language_models import BaseChatModel
from langgraph.types import Checkpointer

from p04_planning.threads import new_thread_id, open_checkpointer, saved_state
from p09_approvals import review
from p09_approvals.decisions import Action, Decision, pending, resume
from p09_approvals.gate import ApprovalGate
from p09_approvals.log import open_log
from p09_approvals.script import script, scripted_decision
from p09_approvals.shop import outbox, registry
from shared.config import build_model
from shared.harness import Agent, harness
from shared.runner import Chapter, Evidence, Run, run_chapter

REQUEST = (
    "Refund ¥80 on order A-1001 and ¥900 on order A-1002, "
    "and send the annual contract to buyer@example.com."
)
SYSTEM_PROMPT = (
    "Call the tools without asking first: a person reviews each call. "
    "Accept their edits and rejections, and report what really happened."
)


def build_agent(
    *,
    model: BaseChatModel | None = None,
    checkpointer: Checkpointer = None,
    full_harness: bool = False,
) -> Agent:
    """Without a checkpointer it still pauses, but cannot be resumed."""
    model = model or build_model()
    gate = ApprovalGate(registry)
    agent = create_deep_agent(
        model=model,
        tools=registry.tools(),
        system_prompt=SYSTEM_PROMPT,
        checkpointer=checkpointer,
        **harness(middleware=[gate, *registry.middleware()], full=full_harness),
    )
    return gate.verified(agent)


def scenario(run: Run) -> dict[str, Any]:
    review.refuse_bad_flags(run.args)
    new = run.args.thread is None
    thread_id = run.details["thread"] = new_thread_id() if new else run.args.thread
    config = run.thread(thread_id)
    with open_checkpointer("approvals-offline" if run.args.offline else "approvals") as saver:
        agent = build_agent(checkpointer=saver, full_harness=run.args.full_harness)
        if not new:
            saved_state(agent, thread_id)
        run.terminal.say(f"thread {thread_id}", "dim")
        with open_log(thread_id) as log:
            if typed := review.from_flags(run, pending(agent, config), log.read(), registry):
                log.keep(typed)
            state = agent.invoke(run.question if new else None, config)
            while decision := next_decision(run, waiting := pending(agent, config), log.read()):
                state = agent.invoke(resume(log.keep(decision)), config, durability="sync")
            decisions = list(log.read().values())

    for decision in decisions:
        run.terminal.say(f"log: {review.describe(decision)}", "yellow")
    run.details |= {"pending": waiting, "decisions": decisions, "outbox": outbox(thread_id)}
    if waiting or not new:  # only a whole run of the scenario can be checked
        run.checked = False
    answer = review.how_to_decide(run.args, thread_id, waiting) if waiting else None
    return {**state, **run.details, "answer": answer}


def next_decision(run: Run, waiting: list[Action], logged: dict[str, Decision]) -> Decision | None:
    for action in waiting:
        if action["id"] in logged:  # just typed, or cut short by a crash
            return logged[action["id"]]
    if not waiting:
        return None
    if run.args.offline and not (run.args.ask or run.args.thread):
        run.terminal.say(f"? {review.exactly(waiting[0])} (offline: the script decides)", "yellow")
        return scripted_decision(waiting[0])
    return review.from_terminal(run, waiting[0], registry)


def check(evidence: Evidence) -> list[str]:
    """The outbox must hold what was approved, as it was approved, and nothing else."""
    asked, allowed = set(), []
    for decision in evidence.state["decisions"]:
        action, answer = decision["action"], decision["answer"]
        asked.add(action["tool"])
        if answer["type"] != "reject":
            args = answer.get("edited_action", action)["args"]
            parsed = registry.entries[action["tool"]].validate(args)
            allowed.append({name: str(value) for name, value in parsed.items()})
    missing = [f"Nobody was asked about {tool}." for tool in registry.entries if tool not in asked]
    if evidence.state["outbox"] != allowed:
        missing.append("The outbox differs from what was approved.")
    return missing


CHAPTER = Chapter(
    scene="approvals",
    summary="Approve, edit or reject what an agent is about to do.",
    prompt=REQUEST,
    scenario=scenario,
    check=check,
    script=script,
    flags=review.flags,
    asks=lambda args: args.thread is None,
)


def main() -> None:
    sys.exit(run_chapter(CHAPTER))


if __name__ == "__main__":
    main()
