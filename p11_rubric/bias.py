"""Two tests of the grader itself: does the order matter, and does it agree with itself?"""

from collections import Counter
from functools import partial
from typing import Literal, TypedDict

from langchain_core.exceptions import ModelError
from langchain_core.runnables import RunnableConfig, RunnableLambda
from pydantic import BaseModel

from p06_structured_output.formatter import Formatter
from p11_rubric.grader import Grader, Task, why_not_graded
from shared.errors import ConfigError

MAX_REPEATS = 20


class Preference(BaseModel):
    reason: str
    better: Literal["first", "second", "tie"]


class Comparison(TypedDict):
    winner: str  # a, b, tie, "order-dependent" or "not graded"
    reasons: list[str]


class Agreement(TypedDict):
    statuses: dict[str, int]
    # By criterion, the share of all runs that gave its commonest verdict.
    criteria: dict[str, float]


def compare(
    grader: Grader, task: Task, a: str, b: str, config: RunnableConfig | None = None
) -> Comparison:
    """A text wins only if it wins from both positions."""
    job = "Which of the texts `first` and `second` better meets these criteria?"
    prompts = [grader.prompt(job, task, first=x, second=y) for x, y in ((a, b), (b, a))]
    try:
        ask = RunnableLambda(Formatter(grader.model, Preference).invoke)
        forward, backward = ask.batch(list(prompts), config)
    except ModelError as error:
        return {"winner": "not graded", "reasons": [why_not_graded(error)]}
    winners = {("first", "second"): "a", ("second", "first"): "b", ("tie", "tie"): "tie"}
    winner = winners.get((forward.better, backward.better), "order-dependent")
    return {"winner": winner, "reasons": [forward.reason, backward.reason]}


def agreement(
    grader: Grader, task: Task, text: str, times: int, config: RunnableConfig | None = None
) -> Agreement:
    """Grade one text several times at once. A run without verdicts agrees with nothing."""
    refuse_bad_repeats(times)
    grades = RunnableLambda(partial(grader.grade, task)).batch([text] * times, config)
    shares = {}
    for name in grader.criteria:
        votes = Counter(each["verdicts"][name]["passed"] for each in grades if each["verdicts"])
        shares[name] = max(votes.values(), default=0) / times
    return {"statuses": dict(Counter(each["status"] for each in grades)), "criteria": shares}


def refuse_bad_repeats(times: int) -> None:
    if not 2 <= times <= MAX_REPEATS:
        raise ConfigError(f"Repeat the grading 2 to {MAX_REPEATS} times, not {times}.")
