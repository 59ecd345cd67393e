"""A sales report that code and a second model must both accept."""

import sys
from argparse import ArgumentParser
from typing import Any

from deepagents import create_deep_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import tool

from p11_rubric import display
from p11_rubric.bias import agreement, compare, refuse_bad_repeats
from p11_rubric.figures import unsupported_figures
from p11_rubric.grader import Grader
from p11_rubric.revision import Revise, task_of
from p11_rubric.script import SCRIPT
from shared.config import build_model
from shared.harness import Agent, harness
from shared.runner import Chapter, Evidence, Run, run_chapter

CRITERIA = {
    "headline": "Gives total sales and growth, and says whether the target was met.",
    "weakest": "Names the region with the lowest growth, and gives that growth.",
    "action": "Recommends one concrete next step for that region.",
}
SYSTEM_PROMPT = (
    "Write short sales reports from get_daily_sales. "
    "Use only its figures: write no other number, not even in advice. "
    f"A good report: {' '.join(CRITERIA.values())}"
)


@tool
def get_daily_sales() -> dict[str, Any]:
    """Get the latest day's sales, in yuan (sample data)."""
    return {
        "total": "128450.50",
        "growth_percent": 1.6,
        "target_percent": 2,
        "growth_percent_by_region": {"East": 4.1, "North": 1.5, "South": -3.2},
    }


SOURCES = [get_daily_sales.name]


def build_grader(author: BaseChatModel) -> Grader:
    return Grader(build_model(model_env="DEEPAGENT_GRADER_MODEL"), CRITERIA, author=author)


def build_agent(
    *, model: BaseChatModel | None = None, grader: Grader | None = None, full_harness: bool = False
) -> Agent:
    model = model or build_model()
    revise = Revise(grader or build_grader(model), sources=SOURCES)
    return create_deep_agent(
        model=model,
        tools=[get_daily_sales],
        system_prompt=SYSTEM_PROMPT,
        **harness(main_only=[revise], full=full_harness),
    )


def scenario(run: Run) -> dict[str, Any]:
    if run.args.repeat is not None:
        refuse_bad_repeats(run.args.repeat)
    model = build_model()
    grader = build_grader(model)
    display.show_grader(run, grader)
    agent = build_agent(model=model, grader=grader, full_harness=run.args.full_harness)
    grades = run.details["grades"] = []
    state: dict[str, Any] = {}
    for state in agent.stream(run.question, run.config, stream_mode="values"):
        for grade in state.get("grades", [])[len(grades) :]:
            grades.append(grade)
            display.show_grade(run, len(grades), grade)

    task, first, last = task_of(state["messages"], SOURCES), grades[0]["text"], grades[-1]["text"]
    if run.args.compare:
        if first == last:
            run.terminal.say("One draft is compared with itself: anything but a tie is bias.")
        display.show_comparison(run, compare(grader, task, first, last, run.config))
    if run.args.repeat:
        display.show_agreement(run, agreement(grader, task, last, run.args.repeat, run.config))
    return state


def check(evidence: Evidence) -> list[str]:
    results, grade = evidence.results("get_daily_sales"), evidence.state["grades"][-1]
    if not results:
        return ["get_daily_sales returned no result."]
    if wrong := unsupported_figures(evidence.final_answer, results):
        return [f"The report has figures that the tool did not give: {'; '.join(wrong)}."]
    if grade["status"] != "passed":
        return [f"The last draft's grade is '{grade['status']}'.", *grade["problems"]]
    return []


def flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--compare", action="store_true", help="compare the first and last drafts, in both orders")
    add("--repeat", type=int, metavar="N", help="grade the report N more times; show agreement")


CHAPTER = Chapter(
    scene="rubric",
    summary="Have a sales report checked by code, graded by a model, and revised.",
    prompt="Write the daily sales report.",
    scenario=scenario,
    check=check,
    script=SCRIPT,
    flags=flags,
    checks_any_prompt=True,
)


def main() -> None:
    sys.exit(run_chapter(CHAPTER))


if __name__ == "__main__":
    main()
