"""One database holds the jobs, the outbox, DBOS's queue and the checkpoints."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg
import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer
from sqlalchemy.dialects import postgresql, sqlite

from p12_daily_report.checkpoints import saver_on
from p12_daily_report.urls import database_url, describe_failure, postgres_settings
from shared.config import VARIABLES
from shared.environment import read_environment
from shared.errors import ConfigError

APP = "daily-report"
VARIABLE = "DEEPAGENT_DATABASE_URL"
DEFAULT_URL = "sqlite:///.deepagent/daily_report.db"
# Raise it only with a migration in `_set_up`: tests/service/format_1_* must always open.
FORMAT = 1
# A worker that froze in a transaction must lose its locks. PostgreSQL's own timeout runs only
# between statements, so the other workers end a session that stopped in the middle of a batch.
STALL_LIMIT = "-c idle_in_transaction_session_timeout=5s"
END_STALLED = sa.text(
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
    "WHERE datname = current_database() AND usename = current_user AND application_name = :app "
    "AND state = 'active' AND wait_event = 'ClientRead' AND query_start < now() - interval '5 s'"
).bindparams(app=APP)
DATABASE_ERRORS = (sa.exc.DBAPIError, sa.exc.TimeoutError, sqlite3.Error, psycopg.Error)
# The database's clock, so that machines need not agree on the time. In whole seconds, as stored:
# PostgreSQL rounds a stored fraction up, which would put a new row in the future.
NOW = sa.cast(sa.extract("epoch", sa.func.now()), sa.BigInteger)

TABLES = sa.MetaData()
FORMATS = sa.Table("report_format", TABLES, sa.Column("version", sa.Integer, primary_key=True))
JOBS = sa.Table(
    "report_jobs",
    TABLES,
    sa.Column("job", sa.Text, primary_key=True),
    sa.Column("tenant", sa.Text, nullable=False),
    sa.Column("date", sa.Date, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("step", sa.Text),
    sa.Column("tokens", sa.Integer, nullable=False, default=0),
    sa.Column("error", sa.Text),
    sa.Column("action", sa.JSON),
    sa.Column("decision", sa.JSON),
    sa.Column("thread", sa.Text),  # null once it has been pruned
    # Only the worker that holds this leg and this attempt may write.
    sa.Column("leg", sa.Integer, nullable=False, default=1),
    sa.Column("attempt", sa.Integer, nullable=False, default=0),
    sa.Column("outages", sa.Integer, nullable=False, default=0),
    sa.Column("updated_at", sa.BigInteger, nullable=False, default=NOW, onupdate=NOW),
)
OUTBOX = sa.Table(
    "report_outbox",
    TABLES,
    sa.Column("job", sa.Text, primary_key=True),
    sa.Column("tenant", sa.Text, nullable=False),
    sa.Column("date", sa.Date, nullable=False),
    sa.Column("message", sa.Text, nullable=False),
    sa.Column("sent_at", sa.BigInteger, nullable=False, default=NOW),
    sa.Column("webhook", sa.Text, nullable=False),
)
WORKERS = sa.Table(
    "report_workers",
    TABLES,
    sa.Column("worker", sa.Text, primary_key=True),
    sa.Column("seen_at", sa.BigInteger, nullable=False, default=NOW, onupdate=NOW),
)


@dataclass(frozen=True)
class Store:
    engine: sa.Engine
    queue: DBOSClient

    def insert(self, table: sa.Table) -> sa.Insert:
        """An INSERT that leaves an existing row alone."""
        if self.engine.name == "sqlite":
            return sqlite.insert(table).on_conflict_do_nothing()
        return postgresql.insert(table).on_conflict_do_nothing()


def configured_url() -> sa.URL:
    return database_url(read_environment(VARIABLES).values.get(VARIABLE, DEFAULT_URL), VARIABLE)


@contextmanager
def open_store(url: sa.URL) -> Iterator[Store]:
    on_sqlite = url.drivername == "sqlite"
    postgres = postgres_settings(url, STALL_LIMIT) | {"application_name": APP}
    settings = {"timeout": 30} if on_sqlite else postgres
    engine = sa.create_engine(url, pool_size=10, connect_args=settings)
    try:
        try:
            with (_sqlite_lock if on_sqlite else _postgres_lock)(engine):
                _set_up(engine)
        except OSError as error:
            raise sqlite3.OperationalError(error.strerror) from None
        queue = DBOSClient(
            system_database_engine=engine,
            serializer=DBOSPortableJSONSerializer(),  # the default is pickle
            application_name=APP,
            retry_connection_errors=False,
        )
        yield Store(engine, queue)
    except DATABASE_ERRORS as error:
        raise ConfigError(f"{describe_failure(url, error)} Check {VARIABLE}.") from None
    finally:
        engine.dispose()


def _set_up(engine: sa.Engine) -> None:
    with engine.begin() as connection:
        FORMATS.create(connection, checkfirst=True)
        found = connection.scalar(sa.select(FORMATS.c.version))
        if found is None:
            TABLES.create_all(connection)
            connection.execute(FORMATS.insert().values(version=FORMAT))
        elif found > FORMAT:
            raise ConfigError(
                f"The database is in format {found}, and this code reads up to {FORMAT}. "
                "Update the code."
            )
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        saver_on(connection).setup()
    DBOS.migrate(engine.url.render_as_string(hide_password=False))


# Workers that start together would race to create the tables.
@contextmanager
def _sqlite_lock(engine: sa.Engine) -> Iterator[None]:
    lock = Path(f"{engine.url.database}-setup")
    lock.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(lock, timeout=30)) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        yield


@contextmanager
def _postgres_lock(engine: sa.Engine) -> Iterator[None]:
    key = sa.func.hashtext(APP)
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        # A blocking wait would deadlock with the holder's CREATE INDEX CONCURRENTLY.
        while not connection.scalar(sa.func.pg_try_advisory_lock(key).select()):
            time.sleep(0.1)
        try:
            yield
        finally:
            connection.scalar(sa.func.pg_advisory_unlock(key).select())
