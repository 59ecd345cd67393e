"""DBOS queues, caps and recovers the legs. A heartbeat tells it which workers have died."""

import logging
import threading
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import sqlalchemy as sa
from dbos import DBOS, DBOSPortableJSONSerializer
from dbos import error as dbos_errors

from p12_daily_report.jobs import (
    DRAFTS,
    SENDS,
    VERSION,
    WORKFLOW,
    Claim,
    Row,
    TakenOver,
)
from p12_daily_report.leg import Legs
from p12_daily_report.schedule import TICKS, define_schedule
from p12_daily_report.store import APP, END_STALLED, NOW, WORKERS, Store
from p12_daily_report.urls import describe_failure
from shared.deadline import in_background
from shared.runner.terminal import print_error

CONCURRENCY = 8
POLL_SECONDS = 0.1
HEARTBEAT_SECONDS = 1
DEAD_AFTER_SECONDS = 6
GRACE_SECONDS = 3


@contextmanager
def working(
    store: Store,
    legs: Legs,
    *,
    concurrency: int | None = None,
    scheduled: bool = False,
    grace: int = GRACE_SECONDS,
    on_change: Callable[[Row], object] = lambda row: None,
) -> Iterator[str]:
    """Run jobs in the background until the block ends. Without `concurrency`, the cap stays.

    At the end, legs get `grace` seconds to finish, and then go back to the queue.
    """
    me = uuid.uuid4().hex[:12]  # with DBOS's default id, a second worker reruns live jobs
    out_of_time: Future[Any] = Future()
    logging.getLogger("dbos").handlers = [_Sentences()]
    DBOS(
        config={
            "name": APP,
            "system_database_url": store.engine.url.render_as_string(hide_password=False),
            "system_database_engine": store.engine,
            "serializer": DBOSPortableJSONSerializer(),
            "application_version": VERSION,
            "executor_id": me,
            "run_migrations": False,
            "use_listen_notify": False,
            "log_level": "ERROR",
        }
    )

    # `Legs.run` settles every other failure, so these retries only wait for the database.
    @DBOS.step(retries_allowed=True, max_attempts=10_000, interval_seconds=2, backoff_rate=1)
    def work(job: str, leg: int) -> None:
        status = DBOS.get_workflow_status(f"{job}:{leg}")
        if not status or status.executor_id != me:
            return
        with suppress(TakenOver):
            claim = Claim.take(store, job, leg, attempt=status.recovery_attempts or 0)
            outcome = in_background(partial(legs.run, claim))
            wait([outcome, out_of_time], return_when=FIRST_COMPLETED)
            # With a delay, so that this worker, which is stopping, does not pick it up again.
            on_change(outcome.result() if outcome.done() else claim.release("queued", delay=0.3))

    @DBOS.workflow(name=WORKFLOW)
    def run_leg(job: str, leg: int) -> None:
        work(job, leg)
        # The slot is free a moment after this returns. Waiting for the next poll would waste it.
        threading.Timer(0.005, _poll_now).start()

    start_schedule = define_schedule(store, legs.tenants.values())
    stopped = threading.Event()
    try:
        _register_queues(store, concurrency)
        DBOS.listen_queues([DRAFTS, SENDS, TICKS] if scheduled else [DRAFTS, SENDS])
        _beat(store, me)
        DBOS.launch()
        in_background(partial(_watch, store, me, stopped))
        if scheduled:
            start_schedule()
        yield me
    finally:
        timer = threading.Timer(grace, out_of_time.set_result, [None])
        timer.start()
        stopped.set()
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=2 * grace)
        timer.cancel()


class _Sentences(logging.Handler):
    """DBOS's own handler prints tracebacks, and redacts nothing."""

    def emit(self, record: logging.LogRecord) -> None:
        print_error(record.getMessage().partition("\n")[0])


def _poll_now() -> None:
    with suppress(dbos_errors.DBOSException):  # it has shut down in the meantime
        DBOS.wake_queue(DRAFTS)


def _register_queues(store: Store, concurrency: int | None) -> None:
    register = partial(store.queue.register_queue, polling_interval_sec=POLL_SECONDS)
    register(
        DRAFTS,
        global_concurrency=concurrency or CONCURRENCY,
        on_conflict="always_update" if concurrency else "never_update",
    )
    register(SENDS, worker_concurrency=16, polling_interval_sec=0.5, on_conflict="always_update")
    register(TICKS, polling_interval_sec=1, on_conflict="always_update")


def _beat(store: Store, me: str) -> None:
    with store.engine.begin() as connection:
        if not connection.execute(
            WORKERS.update().filter_by(worker=me).values(seen_at=NOW)
        ).rowcount:
            connection.execute(WORKERS.insert().values(worker=me))
        connection.execute(WORKERS.delete().where(WORKERS.c.seen_at < NOW - DEAD_AFTER_SECONDS))


def _watch(store: Store, me: str, stopped: threading.Event) -> None:
    while not stopped.wait(HEARTBEAT_SECONDS):
        try:
            _beat(store, me)
            running = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
            with store.engine.connect() as connection:
                if store.engine.name == "postgresql":
                    connection.execute(END_STALLED)
                alive = set(connection.scalars(sa.select(WORKERS.c.worker)))
            if dead := {str(workflow.executor_id) for workflow in running} - alive:
                DBOS.recover_workflows(list(dead))
        except Exception as error:  # without this thread, a live worker would pass for dead
            if not stopped.is_set():
                print_error(describe_failure(store.engine.url, error))
