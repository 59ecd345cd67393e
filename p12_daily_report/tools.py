"""The agent's tools. The tenant and the day come from the run's context, never from the model."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any

from langchain.tools import ToolRuntime
from langchain_core.tools import ToolException
from pydantic import Field

from p03_tools.registry import Caller, Registry
from p12_daily_report import sales
from p12_daily_report.tenants import Tenant, demo_tenants

MAX_BRIEF = 4000
TOOL_SECONDS = 60
registry = Registry()


@dataclass(frozen=True, kw_only=True)
class Report(Caller):
    settings: Tenant
    day: date
    send: Callable[[str], None] | None = None


def report_of(runtime: ToolRuntime[Report | None]) -> Report:
    """A run without a context sees demo data, and can send nothing."""
    if runtime.context:
        return runtime.context
    acme = demo_tenants()["acme"]
    return Report(acme.name, settings=acme, day=acme.yesterday())


@registry.tool(scope=None, side_effects=False, deadline=TOOL_SECONDS)
def get_sales(runtime: ToolRuntime[Report | None]) -> dict[str, Any]:
    """Get the report day's sales and growth against the target, in total and by region."""
    report = report_of(runtime)
    return sales.summary(report.settings, report.day)


@registry.tool(scope=None, side_effects=False, deadline=TOOL_SECONDS)
def get_region(
    region: Annotated[str, "A name from get_sales."], runtime: ToolRuntime[Report | None]
) -> dict[str, Any]:
    """Get one region's sales by product."""
    report = report_of(runtime)
    return sales.breakdown(report.settings, report.day, region)


@registry.tool(scope=None, side_effects=True, needs_approval=True, deadline=TOOL_SECONDS)
def send_report(
    brief: Annotated[str, Field(description="Plain text.", max_length=MAX_BRIEF)],
    runtime: ToolRuntime[Report | None],
) -> str:
    """Send the brief. A person approves it first."""
    if not (send := report_of(runtime).send):
        raise ToolException("This run has no outbox.")
    send(brief)
    return "Sent."
