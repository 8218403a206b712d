"""The SQLite index of a results folder. Only the driver writes it."""

import json
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from aspire.contracts.errors import InputError
from aspire.episodes.record import Outcome

FORMAT_VERSION = 1

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS episodes (key TEXT PRIMARY KEY, task TEXT, seed INTEGER, program TEXT, outcome TEXT);
CREATE TABLE IF NOT EXISTS jobs (name TEXT PRIMARY KEY, role TEXT, task TEXT, budget INTEGER, programs INTEGER);
CREATE TABLE IF NOT EXISTS heldout (
    task TEXT, program TEXT, conditions TEXT, environment TEXT, seeds TEXT, successes INTEGER,
    PRIMARY KEY (task, program, conditions, environment, seeds)
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Ledger:
    """Indexes episodes, jobs with their budgets, and every evaluation on held-out seeds."""

    def __init__(self, path: Path) -> None:
        # The default rollback journal, because write-ahead logging is unsafe on NFS.
        self._database = sqlite3.connect(path, timeout=60, isolation_level=None)
        try:
            (version,) = self._database.execute("PRAGMA user_version").fetchone()
        except sqlite3.DatabaseError as error:
            raise InputError(f"Cannot read {path}: {error}.") from None
        if version > FORMAT_VERSION:
            raise InputError(f"{path} was written by a newer version of aspire (format {version}). Please upgrade.")
        if not version:
            self._database.executescript(_SCHEMA)

    def outcome(self, key: str) -> Outcome | None:
        row = self._database.execute("SELECT outcome FROM episodes WHERE key = ?", [key]).fetchone()
        return Outcome.model_validate_json(row[0]) if row else None

    def add_episode(self, key: str, program: str, outcome: Outcome) -> None:
        self._put("episodes", key, outcome.task, outcome.seed, program, outcome.model_dump_json())

    def add_job(self, name: str, role: str, task: str, budget: int, programs: int) -> None:
        self._put("jobs", name, role, task, budget, programs)

    def add_heldout(
        self, task: str, program: str, conditions: str, environment: str, seeds: Sequence[int], successes: int
    ) -> None:
        self._put("heldout", task, program, conditions, environment, json.dumps(sorted(seeds)), successes)

    def count_episodes(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM episodes").fetchone()[0])

    def close(self) -> None:
        self._database.close()

    def _put(self, table: str, *row: object) -> None:
        self._database.execute(f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row)
