"""The demos' sample data: long reports, each with one figure that matters."""

from typing import Literal

from langchain_core.tools import tool

REVENUE = {"Q1": 480_000, "Q2": 612_000, "Q3": 575_000, "Q4": 731_000}
ROUTINE = "business as usual."


@tool
def read_report(quarter: Literal["Q1", "Q2", "Q3", "Q4"]) -> str:
    """Read the shop's report for one quarter."""
    weeks = "\n".join(f"Week {week}: {ROUTINE}" for week in range(1, 14))
    return f"Report for {quarter} (sample data)\n{weeks}\nRevenue: {REVENUE[quarter]} yuan."


@tool
def growth(before: float, after: float) -> str:
    """Calculate the growth from one figure to another."""
    return f"{after / before - 1:.1%}"
