"""A job's row. Each change of status and the work that it queues are one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import Any

import sqlalchemy as sa
from dbos import EnqueueOptions

from p09_approvals.decisions import approve, reject
from p10_observability.tracing import trace_file
from p12_daily_report.checkpoints import saver_on
from p12_daily_report.store import JOBS, NOW, Store
from p12_daily_report.tenants import Tenant
from shared.errors import ConfigError, RunStopped

# Sending needs no model, so it does not wait behind the morning's drafts.
DRAFTS, SENDS = "drafts", "sends"
WORKFLOW = "run_leg"
# Pinned: by default DBOS hashes the code, and any edit would strand the jobs under way.
VERSION = "1"
Row = sa.Row[Any]


class TakenOver(RunStopped):
    pass


def submit(store: Store, tenant: Tenant, day: date) -> str:
    if not date(1970, 1, 1) <= day <= tenant.yesterday():
        raise ConfigError(
            f"A report needs a day that is over in {tenant.zone}: "
            f"choose one from 1970-01-01 to {tenant.yesterday()}."
        )
    job = f"{tenant.name}-{day}"
    new = {"job": job, "tenant": tenant.name, "date": day, "status": "queued", "thread": job}
    with store.engine.begin() as connection:
        if row := connection.execute(store.insert(JOBS).returning(JOBS), new).first():
            _enqueue(store, connection, row)
    return job


def find(store: Store, job: str) -> Row:
    with store.engine.connect() as connection:
        row = job.isascii() and connection.execute(JOBS.select().filter_by(job=job)).first()
    if not row:
        raise ConfigError(f"Unknown job: {job}. The status command lists them.")
    return row


def find_all(store: Store) -> list[Row]:
    with store.engine.connect() as connection:
        return list(connection.execute(JOBS.select().order_by(JOBS.c.date, JOBS.c.tenant)))


def describe(row: Row) -> dict[str, Any]:
    decision = row.decision and {
        **row.decision["answer"],
        "by": row.decision["by"],
        "at": row.decision["at"],
    }
    return {
        "job": row.job,
        "tenant": row.tenant,
        "date": row.date.isoformat(),
        "status": row.status,
        "step": row.step,
        "tokens": row.tokens,
        "message": row.action["args"]["brief"] if row.status == "waiting_approval" else None,
        "error": row.error,
        "decision": decision,
    }


def decide(store: Store, job: str, *, by: str, objection: str | None = None) -> Row:
    """Approve, or reject if there is an objection. The first decision stands."""
    row = find(store, job)
    if row.status == "waiting_approval":
        if objection is None:
            _move(store, row, "queued", decision=approve(row.action, by=by))
        else:
            _move(store, row, "rejected", decision=reject(row.action, objection, by=by), step=None)
        row = find(store, job)
    if not row.decision:
        raise ConfigError(f"{job} has no brief to decide on: its status is {row.status}.")
    if (row.status == "rejected") == (objection is None):
        made = "rejected" if row.status == "rejected" else "approved"
        raise ConfigError(f"{row.decision['by']} has {made} {job}, and the first decision stands.")
    return row


def retry(store: Store, job: str) -> Row:
    row = find(store, job)
    if row.status != "failed":
        raise ConfigError(f"Only a failed job can be retried. The status of {job} is {row.status}.")
    _move(store, row, "queued", error=None, outages=0)
    return find(store, job)


def prune(store: Store, days: int) -> list[str]:
    """Jobs and the outbox stay, so a day can never be sent again."""
    old = JOBS.select().where(
        JOBS.c.status.in_(["done", "rejected"]),
        JOBS.c.thread.is_not(None),
        JOBS.c.updated_at <= NOW - sa.literal(days * 24 * 3600, sa.BigInteger),
    )
    with store.engine.connect() as connection:
        rows = connection.execute(old).all()
    for row in rows:
        store.queue.delete_workflows([f"{row.job}:{leg}" for leg in range(1, row.leg + 1)])
        trace_file(row.job).unlink(missing_ok=True)
        with store.engine.begin() as connection:
            connection.execute(JOBS.update().filter_by(job=row.job).values(thread=None))
            saver_on(connection).delete_thread(row.thread)
    return [row.job for row in rows]


@dataclass(frozen=True)
class Claim:
    """A worker's hold on one leg. After a takeover, everything done through it raises."""

    store: Store
    row: Row

    @classmethod
    def take(cls, store: Store, job: str, leg: int, attempt: int) -> "Claim":
        key = {"old_job": job, "old_leg": leg, "new_attempt": attempt}
        with store.engine.begin() as connection:
            return cls(store, _held(connection.execute(_TAKE, key).first()))

    @contextmanager
    def transaction(self, **changes: Any) -> Iterator[sa.Connection]:
        """It begins by locking the job's row, so no takeover can come before it ends."""
        with self.store.engine.begin() as connection:
            _held(connection.execute(_UPDATE_UNCHANGED, _key(self.row) | changes).first())
            yield connection

    def release(self, status: str, *, delay: float = 0, **changes: Any) -> Row:
        return _held(_move(self.store, self.row, status, delay=delay, **changes))


_KEY = ("job", "leg", "attempt", "status")
_UNCHANGED = [JOBS.c[name] == sa.bindparam(f"old_{name}") for name in _KEY]
_UPDATE_UNCHANGED = JOBS.update().where(*_UNCHANGED).returning(JOBS)
_ATTEMPT = sa.bindparam("new_attempt", type_=sa.Integer)
_TAKE = (
    JOBS.update()
    .where(*_UNCHANGED[:2], JOBS.c.attempt <= _ATTEMPT, JOBS.c.status.in_(["queued", "running"]))
    .values(status="running", attempt=_ATTEMPT, step=sa.func.coalesce(JOBS.c.step, "model"))
    .returning(JOBS)
)


def _key(row: Row) -> dict[str, Any]:
    return {f"old_{name}": getattr(row, name) for name in _KEY}


def _held(row: Row | None) -> Row:
    if row is None:
        raise TakenOver("Another worker has the job.")
    return row


def _move(store: Store, row: Row, status: str, *, delay: float = 0, **changes: Any) -> Row | None:
    """Give the job a new status, unless someone else has moved it since `row` was read."""
    changes |= {"status": status} | (
        {"leg": row.leg + 1, "attempt": 0} if status == "queued" else {}
    )
    with store.engine.begin() as connection:
        moved = connection.execute(_UPDATE_UNCHANGED, _key(row) | changes).first()
        if moved and status == "queued":
            _enqueue(store, connection, moved, delay)
    return moved


def _enqueue(store: Store, connection: sa.Connection, row: Row, delay: float = 0) -> None:
    options: EnqueueOptions = {
        "workflow_name": WORKFLOW,
        "queue_name": SENDS if row.decision else DRAFTS,
        "workflow_id": f"{row.job}:{row.leg}",
        "app_version": VERSION,
    }
    if delay:
        options["delay_seconds"] = delay
    store.queue.enqueue_in_transaction(connection, options, row.job, row.leg)
