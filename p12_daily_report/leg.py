"""One leg of a job: run the agent up to the approval, or from there to the end."""

import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from langchain_core.exceptions import ModelError
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import RunnableConfig

from p04_planning.limits import LimitReached
from p04_planning.loop_guard import LoopDetected
from p09_approvals.decisions import Action, actions_of, resume
from p10_observability.bill import bill_of, total_tokens
from p10_observability.request import TokenCeilingReached
from p12_daily_report import outbox
from p12_daily_report.checkpoints import HeldCheckpoints, saver_on
from p12_daily_report.jobs import Claim, Row, TakenOver
from p12_daily_report.store import DATABASE_ERRORS
from p12_daily_report.tenants import Tenant, find_tenant
from p12_daily_report.tools import Report
from shared.errors import ConfigError, RunStopped
from shared.harness import Agent, BudgetExceeded
from shared.runner.terminal import print_error, printable

REQUEST = "Write and send the daily sales report."
OUTAGE_PAUSES = (5, 30, 120)
MAX_TAKEOVERS = 20


class NoBrief(RunStopped):
    pass


# A resume would stop at the same place again, so a retry starts a new thread.
DEAD_ENDS = (NoBrief, LimitReached, LoopDetected, BudgetExceeded, TokenCeilingReached)


@dataclass(frozen=True)
class Legs:
    agent: Agent
    tenants: Mapping[str, Tenant]
    config: RunnableConfig = field(default_factory=RunnableConfig)
    outage_pauses: Sequence[float] = OUTAGE_PAUSES

    def run(self, claim: Claim) -> Row:
        """Leave the job in its next status. Only a lost claim or a lost database raises."""
        try:
            return self._advance(claim)
        except (TakenOver, *DATABASE_ERRORS):
            raise
        except Exception as error:
            return self._fail(claim, error)

    def _advance(self, claim: Claim) -> Row:
        store, job = claim.store, claim.row
        if job.attempt > MAX_TAKEOVERS:
            raise RunStopped(f"{MAX_TAKEOVERS} workers died while they ran this job.")
        tenant = find_tenant(self.tenants, job.tenant)
        checkpoints = HeldCheckpoints(store.engine)
        agent = self.agent.copy({"checkpointer": checkpoints})
        config: RunnableConfig = {
            "configurable": {"thread_id": job.thread},
            "metadata": {"request_id": job.job},
            **self.config,
        }
        start: Any = None  # go on from the checkpoint
        if not checkpoints.get_tuple(config):
            start = {"messages": [{"role": "user", "content": REQUEST}]}
        elif job.decision:
            start = resume(job.decision)
        send = partial(outbox.record, claim)
        report = Report(tenant.name, settings=tenant, day=job.date, send=send)
        states: Any = agent.stream(
            start, config, context=report, stream_mode="values", durability="sync"
        )
        with closing(states):
            last, actions = _save_each_reply(states, claim, checkpoints)

        if job.decision and (messages := outbox.sent(store, job.job)):
            outbox.deliver(claim, messages[0], tenant.webhook)
            return claim.release("done", step=None, error=None)
        if actions:
            return claim.release(
                "waiting_approval", action=actions[0], decision=None, error=None, outages=0
            )
        raise NoBrief(
            "The model ended with no brief that passed the check. Retry, or use a stronger model. "
            f"It said: {last.text[:300]}"
        )

    def _fail(self, claim: Claim, error: Exception) -> Row:
        job, sentence = claim.row, str(error)
        if not isinstance(error, ModelError | ConfigError):
            print_error("".join(traceback.format_exception(error)))
            sentence = f"{type(error).__name__}: {error}"
        sentence = printable(sentence).encode(errors="replace").decode()
        if getattr(error, "is_retryable", False) and job.outages < len(self.outage_pauses):
            delay = self.outage_pauses[job.outages]  # it waits in the queue, and holds no slot
            return claim.release("queued", delay=delay, error=sentence, outages=job.outages + 1)
        if not isinstance(error, DEAD_ENDS):
            return claim.release("failed", error=sentence)
        row = claim.release("failed", error=sentence, thread=f"{job.job}:{job.leg}", decision=None)
        with claim.store.engine.begin() as connection:
            saver_on(connection).delete_thread(job.thread)
        return row


def _save_each_reply(
    states: Iterator[dict[str, Any]], claim: Claim, checkpoints: HeldCheckpoints
) -> tuple[BaseMessage, list[Action]]:
    """The graph waits between two states, so what has been paid for is saved before the next step.

    Returns the last message, and what waits for approval.
    """
    state, actions = next(states), []
    saved = total_tokens(bill_of(state))
    earlier = claim.row.tokens - saved  # spent on threads that were given up

    def save() -> int:
        spent, step = total_tokens(bill_of(state)), _step(state["messages"][-1])
        with claim.transaction(step=step, tokens=earlier + spent) as connection:
            checkpoints.save(connection)
        return spent

    for state in states:
        actions += actions_of(state.get("__interrupt__", []))
        if total_tokens(bill_of(state)) > saved:
            saved = save()
    save()
    return state["messages"][-1], actions


def _step(message: BaseMessage) -> str:
    calls = message.tool_calls if isinstance(message, AIMessage) else []
    return calls[0]["name"] if calls else "model"
