"""The deep agent's own `task` tool: a researcher reads, an analyst calculates."""

import sys
from typing import Any

from deepagents import SubAgent, create_deep_agent
from langchain_core.language_models import BaseChatModel

from p08_subagents.reports import ROUTINE, growth, read_report
from p08_subagents.script import SCRIPT
from shared.config import build_model
from shared.harness import Agent, harness
from shared.runner import Chapter, Evidence, Run, run_chapter
from shared.tokens import count_text

QUESTION = "By what percentage did the shop's revenue grow from Q1 to Q2?"
GROWTH = "27.5"
SYSTEM_PROMPT = (
    "Get figures from the researcher, then have the analyst do any arithmetic. "
    "Report the analyst's figure exactly."
)
RESEARCHER: SubAgent = {
    "name": "researcher",
    "description": "Finds figures in the shop's quarterly reports.",
    "system_prompt": "Use read_report. Reply with the figures asked for and nothing else.",
    "tools": [read_report],
}
ANALYST: SubAgent = {
    "name": "analyst",
    "description": "Calculates growth from the figures it is given.",
    "system_prompt": "Always calculate with the growth tool. Reply in one sentence.",
    "tools": [growth],
}


def build_agent(*, model: BaseChatModel | None = None, full_harness: bool = False) -> Agent:
    model = model or build_model()
    return create_deep_agent(
        model=model,
        system_prompt=SYSTEM_PROMPT,
        **harness(subagents=[RESEARCHER, ANALYST], show=["task"], full=full_harness),
    )


def scenario(run: Run) -> dict[str, Any]:
    state = build_agent(full_harness=run.args.full_harness).invoke(run.question, run.config)
    evidence = run.evidence
    read = sum(map(count_text, evidence.results("read_report") + evidence.results("growth")))
    kept = sum(map(count_text, evidence.results("task")))
    run.details["result_tokens"] = {"subagents": read, "main": kept}
    run.terminal.say(f"subagents read about {read} tokens; the main agent keeps {kept}", "yellow")
    return state


def check(evidence: Evidence) -> list[str]:
    asked = {call["args"].get("subagent_type") for call in evidence.calls("task")}
    reports = " ".join(evidence.results("read_report"))
    main_context = " ".join(message.text for message in evidence.state["messages"])
    required = {
        "The researcher and the analyst did not both get a task.": (
            {"researcher", "analyst"} <= asked
        ),
        "The reports for Q1 and Q2 were not both read.": "Q1" in reports and "Q2" in reports,
        f"No growth call returned {GROWTH}%.": f"{GROWTH}%" in evidence.results("growth"),
        "A report's text reached the main agent.": ROUTINE not in main_context,
        f"The final answer lacks {GROWTH}.": GROWTH in evidence.final_answer,
    }
    return [complaint for complaint, found in required.items() if not found]


CHAPTER = Chapter(
    scene="subagents",
    summary="Delegate to a researcher and an analyst, and keep the main context clean.",
    prompt=QUESTION,
    scenario=scenario,
    check=check,
    script=SCRIPT,
)


def main() -> None:
    sys.exit(run_chapter(CHAPTER))


if __name__ == "__main__":
    main()
