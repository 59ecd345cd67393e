"""The daily report's guarantees, with real processes on SQLite and on PostgreSQL."""

import itertools
import json
import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import psycopg
import pytest

from p12_daily_report import jobs, outbox, sales
from p12_daily_report.checkpoints import open_checkpoints
from p12_daily_report.daily_report import build_agent
from p12_daily_report.jobs import Claim, TakenOver
from p12_daily_report.leg import Legs
from p12_daily_report.script import SCRIPT
from p12_daily_report.store import VARIABLE, open_store
from p12_daily_report.tenants import demo_tenants, load_tenants
from p12_daily_report.urls import database_url
from shared.offline import Raw, Step, offline_endpoint
from tests.service.rig import Workers, count, throwaway_postgres, until, webhook

pytestmark = pytest.mark.service
on_both = pytest.mark.parametrize("url", ["sqlite", "postgres"], indirect=True)
DAY, JOB = date(2026, 3, 13), "acme-2026-03-13"


@pytest.fixture(scope="module")
def postgres():
    with throwaway_postgres() as server:
        yield server


@pytest.fixture
def url(request, tmp_path, monkeypatch):
    if getattr(request, "param", "postgres") == "sqlite":
        url = f"sqlite:///{tmp_path}/jobs.db"
    else:
        url = request.getfixturevalue("postgres").new_database()
    monkeypatch.setenv(VARIABLE, url)
    return url


@pytest.fixture
def store(url):
    with open_store(database_url(url, VARIABLE)) as store:
        yield store


@pytest.fixture
def workers(url, tmp_path):
    with Workers(url, tmp_path) as workers:
        yield workers
    for log in workers.logs.values():
        assert "Traceback" not in log.read_text()


def command(*arguments):
    line = [sys.executable, "-m", "p12_daily_report", *arguments, "--json"]
    return json.loads(subprocess.check_output(line))


def submit(store, days=1):
    """For both demo tenants."""
    return [
        jobs.submit(store, tenant, DAY + timedelta(days=number))
        for number in range(days)
        for tenant in demo_tenants().values()
    ]


def reaches(store, status, job=JOB, seconds=90):
    return until(lambda: (row := jobs.find(store, job)).status == status and row, seconds)


def calls(server, job=JOB):
    return [request for request in server.requests if request.headers["x-request-id"] == job]


@contextmanager
def hanging_endpoint():
    """JOB's second model call hangs, once, until `release` is set."""
    arrived, release = threading.Event(), threading.Event()

    def hang(request):
        arrived.set()
        release.wait(120)
        return SCRIPT[1].reply(request)

    step = Step(
        hang, after="get_sales", when=lambda request: request.headers["x-request-id"] == JOB
    )
    with offline_endpoint([step, *SCRIPT]) as server:
        try:
            yield server, arrived, release
        finally:
            release.set()


def test_the_commands_as_a_reader_types_them(tmp_path):
    assert command("submit", "--tenant", "acme", "--date", str(DAY)) == {"job": JOB}
    with Workers("", tmp_path) as workers:
        [worker] = workers.start("--offline")
        until(lambda: "waiting_approval" in workers.logs[worker].read_text())
        worker.send_signal(signal.SIGINT)
        assert worker.wait(30) == 0
        command("approve", JOB)
        [worker] = workers.start("--offline")
        until(lambda: '"done"' in workers.logs[worker].read_text())
    assert [job["job"] for job in command("status")] == [JOB]  # offline, nothing is scheduled
    assert [message["job"] for message in command("outbox")] == [JOB]


@on_both
def test_after_kill_9_another_worker_goes_on_from_the_checkpoint(store, workers):
    submit(store)
    with hanging_endpoint() as (server, arrived, _):
        [first] = workers.start()
        assert arrived.wait(60)
        workers.start()
        assert len(calls(server)) == 2  # a live worker keeps its job
        first.kill()
        reaches(store, "waiting_approval", seconds=15)
    assert [len(request.messages) for request in calls(server)] == [2, 4, 4, 6]


@on_both
def test_random_kills_lose_nothing_and_send_only_what_was_approved(store, workers):
    luck, decided = random.Random(0), {}

    def decide_and_count():
        for row in jobs.find_all(store):
            if row.status == "waiting_approval":
                assert row.job not in decided
                decided[row.job] = objection = None if luck.random() < 0.75 else "No."
                jobs.decide(store, row.job, by="a test", objection=objection)
        return count(store, "done", "rejected", "failed")

    with offline_endpoint([replace(step, delay=0.1) for step in SCRIPT]):
        for round_ in range(5):
            running = workers.start("--concurrency", "64", number=2)
            submit(store, days=5 * (round_ + 1))
            for worker in running:
                ends = time.monotonic() + luck.uniform(0.1, 0.6)
                until(lambda ends=ends: (decide_and_count(), time.monotonic() > ends)[1])
                worker.kill()
        workers.start()
        until(lambda: decide_and_count() == 52)  # with the schedule's two

    assert not count(store, "failed")
    rows, sent = {row.job: row for row in jobs.find_all(store)}, outbox.sent(store)
    assert sorted(each.job for each in sent) == sorted(j for j, no in decided.items() if not no)
    for message in sent:
        assert message.message == rows[message.job].decision["action"]["args"]["brief"]
        assert (
            sales.summary(demo_tenants()[message.tenant], message.date)["sales"] in message.message
        )


@on_both
def test_a_job_goes_on_from_every_single_checkpoint_write(store, monkeypatch):
    """Random kills seldom hit a given moment, so here a claim dies before each write in turn."""

    monkeypatch.setattr(jobs, "LEASE_SECONDS", 0)

    class Dying(Claim):
        def check(self):
            if next(writes) >= fatal:
                raise TakenOver

    with offline_endpoint(SCRIPT) as server, open_checkpoints(store.engine.url) as saver:
        acme, agent = demo_tenants()["acme"], build_agent()
        for fatal in range(40):
            tenant = replace(acme, name=f"t{fatal}")
            job, legs = (
                jobs.submit(store, tenant, DAY),
                Legs(agent, saver, {tenant.name: tenant}),
            )
            for leg, status in ((1, "waiting_approval"), (2, "done")):
                writes = itertools.count()
                with suppress(TakenOver):
                    legs.run(Dying.take(store, job, leg, attempt=1))
                with suppress(TakenOver):
                    legs.run(Claim.take(store, job, leg, attempt=2))
                assert jobs.find(store, job).status == status
                jobs.decide(store, job, by="a test")
            sizes = [len(request.messages) for request in calls(server, job)]
            assert set(sizes) == {2, 4, 6}
            assert len(sizes) <= 4  # at most the call under way is made again
    assert len(outbox.sent(store)) == 40


def test_a_stalled_worker_that_wakes_does_no_harm(store, workers):
    submit(store)
    with (
        hanging_endpoint() as (server, arrived, release),
        open_checkpoints(store.engine.url) as saver,
    ):
        [stalled] = workers.start()
        assert arrived.wait(60)
        stalled.send_signal(signal.SIGSTOP)
        [other] = workers.start()
        row = reaches(store, "waiting_approval")
        other.terminate()
        other.wait(30)
        thread = {"configurable": {"thread_id": JOB}}
        before = [(each.config, each.pending_writes) for each in saver.list(thread)]

        release.set()
        stalled.send_signal(signal.SIGCONT)
        until(lambda: '"error"' in Path(f".deepagent/traces/{JOB}.jsonl").read_text())  # it gave up
        assert [(each.config, each.pending_writes) for each in saver.list(thread)] == before
        assert (jobs.find(store, JOB), len(calls(server))) == (row, 4)
        jobs.decide(store, JOB, by="a test")
        reaches(store, "done")  # and it works on
    assert len(outbox.sent(store)) == 1


@on_both
def test_the_cap_holds_across_workers_that_start_together(url, workers):
    lock, now, seen = threading.Lock(), Counter(), []

    def counted(step):
        def reply(request):
            with lock:
                now["calls"] += 1
                seen.append(now["calls"])
            time.sleep(0.3)
            with lock:
                now["calls"] -= 1
            return step.reply(request) if callable(step.reply) else step.reply

        return replace(step, reply=reply)

    with offline_endpoint([counted(step) for step in SCRIPT]) as server:
        workers.start("--concurrency", "3", number=3)  # on an empty database
        with open_store(database_url(url, VARIABLE)) as store:
            submit(store, days=8)
            until(lambda: count(store, "waiting_approval") == 18)  # so waiting holds no slot
    assert max(seen) == 3
    assert sum(len(request.messages) == 2 for request in server.requests) == 18


def test_sigterm_hands_a_slow_job_back(store, workers):
    submit(store)
    with hanging_endpoint() as (_, arrived, _):
        [worker] = workers.start()
        assert arrived.wait(60)
        worker.terminate()
        assert worker.wait(30) == 0
        assert jobs.find(store, JOB).status == "queued"
        workers.start()
        reaches(store, "waiting_approval")


def test_a_burst_of_429s_delays_a_job(store, workers):
    submit(store)
    busy = Step(Raw("busy", 429), when=lambda r: r.headers["x-request-id"] == JOB, times=3)
    with offline_endpoint([busy, *SCRIPT]):
        workers.start()
        until(lambda: "429" in (jobs.find(store, JOB).error or ""))
        assert reaches(store, "waiting_approval").error is None


def test_a_worker_outlives_a_crash_of_postgres(postgres, store, workers):
    submit(store)
    with hanging_endpoint() as (_, arrived, release):
        workers.start()
        assert arrived.wait(60)
        postgres.stop()
        release.set()
        time.sleep(3)
        postgres.start()
        store.engine.dispose()  # this test's own connections have died too
        reaches(store, "waiting_approval")
        jobs.decide(store, JOB, by="a test")
        reaches(store, "done")


def test_a_readers_own_sales_schedule_and_webhook(postgres, store, workers, monkeypatch):
    shop = postgres.new_database()
    monkeypatch.setenv("SHOP_DB", shop)
    with psycopg.connect(shop) as connection:
        connection.execute(
            "CREATE VIEW daily AS SELECT current_date - n + time '12:00' AS day, '华东' AS region, "
            "7 AS product, 1234.56 * 100 AS amount_cents FROM generate_series(0, 9) AS n"
        )
    with webhook(503) as hook, offline_endpoint(SCRIPT):
        Path("tenants.toml").write_text(
            f'[shop]\ndatabase_env = "SHOP_DB"\ntable = "public.daily"\n'
            f'time_zone = "Asia/Shanghai"\nwebhook = "{hook.url}"\n'
        )
        [live] = workers.start()
        [missed] = jobs.find_all(store)
        [schedule] = store.queue.list_schedules()
        assert (schedule["schedule"], schedule["cron_timezone"]) == ("0 9 * * *", "Asia/Shanghai")
        store.queue.trigger_schedule("Asia/Shanghai").get_result(polling_interval_sec=0.1)
        reaches(store, "waiting_approval", missed.job)
        jobs.decide(store, missed.job, by="a test")
        reaches(store, "done", missed.job)
        live.terminate()
        live.wait(30)

        workers.start("--offline")
        job = jobs.submit(store, load_tenants()["shop"], DAY)
        reaches(store, "waiting_approval", job)
        jobs.decide(store, job, by="a test")
        reaches(store, "done", job)
    assert [headers["Idempotency-Key"] for headers, _ in hook.posts] == [missed.job] * 2
    assert "sales 1,234.56" in hook.posts[1][1]["message"]
    assert len(jobs.prune(store, days=0)) == 2
