"""Who decided what, and when: one SQLite file for each thread, which is also the thread's lock."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from p04_planning.threads import FOLDER, explained
from p09_approvals.decisions import Decision
from shared.errors import ConfigError

WAIT_SECONDS = 5


class DecisionLog:
    def __init__(self, database: sqlite3.Connection, path: Path) -> None:
        self._database, self._path = database, path

    def keep(self, decision: Decision) -> Decision:
        """Write it down before it is carried out. Returns the action's first decision."""
        action = decision["action"]["id"]
        with explained(self._path), self._database as database:
            database.execute(
                "INSERT OR IGNORE INTO decisions VALUES (?, ?)", (action, json.dumps(decision))
            )
        return self.read()[action]

    def read(self) -> dict[str, Decision]:
        """The decisions by action id, oldest first."""
        with explained(self._path):
            rows = self._database.execute("SELECT action, decision FROM decisions ORDER BY rowid")
            return {action: json.loads(decision) for action, decision in rows}


@contextmanager
def open_log(thread_id: str) -> Iterator[DecisionLog]:
    """Resume the thread inside this block: two processes resuming at once would both act."""
    path = FOLDER / "decisions" / f"{quote(thread_id, safe='')}.sqlite"
    with explained(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(path, timeout=WAIT_SECONDS)
    with closing(database):
        with explained(path):
            _lock(database, thread_id)
        yield DecisionLog(database, path)


def _lock(database: sqlite3.Connection, thread_id: str) -> None:
    try:
        database.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        raise ConfigError(
            f"Another process is working on thread {thread_id}. Try again when it has finished."
        ) from None
    database.execute("PRAGMA locking_mode = EXCLUSIVE")  # hold it until the file is closed
    database.execute("CREATE TABLE IF NOT EXISTS decisions (action TEXT PRIMARY KEY, decision)")
    database.commit()
