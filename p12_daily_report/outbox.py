"""Sending: one row for each job, and then a POST if the tenant has a webhook."""

import time
from datetime import UTC, datetime
from functools import cache
from typing import Any

import httpx2

from p10_observability.request import HEADER
from p12_daily_report.jobs import Claim, Row
from p12_daily_report.store import DATABASE_ERRORS, OUTBOX, Store
from shared.deadline import call_within
from shared.endpoint.connection import is_loopback
from shared.errors import RunStopped

POST_SECONDS = 10
POST_PAUSES = (0, 0.5, 2)


class NotDelivered(RunStopped):
    pass


class NotRecorded(RunStopped):
    is_retryable = True


def record(claim: Claim, brief: str) -> None:
    """A tool runs at least once. The job is the primary key, so the row is written once."""
    store, job = claim.store, claim.row
    if not job.decision or job.decision["action"]["args"]["brief"] != brief:
        raise RunStopped("This is not the brief that was approved, so it was not sent.")
    new = {"job": job.job, "tenant": job.tenant, "date": job.date, "message": brief}
    try:
        with claim.transaction(step="send_report") as connection:
            connection.execute(store.insert(OUTBOX), new | {"webhook": "pending"})
    except DATABASE_ERRORS:
        raise NotRecorded("The database was not available for the outbox.") from None


def sent(store: Store, job: str | None = None) -> list[Row]:
    query = OUTBOX.select().filter_by(job=job) if job else OUTBOX.select()
    with store.engine.connect() as connection:
        return list(connection.execute(query.order_by(OUTBOX.c.sent_at, OUTBOX.c.job)))


def describe(message: Row) -> dict[str, Any]:
    at = datetime.fromtimestamp(message.sent_at, UTC).isoformat()
    return {**_payload(message), "sent_at": at, "webhook": message.webhook}


def deliver(claim: Claim, message: Row, webhook: str | None) -> None:
    if message.webhook != "pending":
        return
    if webhook:
        _post_with_retries(claim, message, webhook)
    done = OUTBOX.update().filter_by(job=message.job, webhook="pending")
    with claim.store.engine.begin() as connection:
        connection.execute(done, {"webhook": "delivered" if webhook else "none"})


def _payload(message: Row) -> dict[str, str]:
    return {key: str(getattr(message, key)) for key in ("job", "tenant", "date", "message")}


def _post_with_retries(claim: Claim, message: Row, webhook: str) -> None:
    def post() -> int:
        headers = {"Idempotency-Key": message.job, HEADER: message.job}
        client = _client(direct=is_loopback(httpx2.URL(webhook).host))
        with client.stream("POST", webhook, json=_payload(message), headers=headers) as response:
            return response.status_code

    for pause in POST_PAUSES:
        time.sleep(pause)
        with claim.transaction(step="webhook"):  # only the job's holder goes on to post
            pass
        try:
            status = call_within(POST_SECONDS, post)
        except (httpx2.RequestError, TimeoutError) as error:
            cause = type(error).__name__  # not its text: a webhook's URL is often its password
            continue
        if status < 300:
            return
        cause = f"HTTP {status}"
        if status < 500 and status not in (408, 429):
            break
    raise NotDelivered(
        f"The report is in the outbox, but the webhook failed ({cause}). Mend it, then retry. "
        "Workers read a new URL when they restart."
    )


@cache
def _client(*, direct: bool) -> httpx2.Client:
    return httpx2.Client(timeout=POST_SECONDS, trust_env=not direct)
