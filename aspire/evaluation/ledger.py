"""The SQLite index of a results folder. Only the driver writes it, from any of its threads."""

import json
import sqlite3
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from aspire.contracts.errors import InputError
from aspire.contracts.trials import Model
from aspire.episodes.record import Outcome
from aspire.library.evidence import Isolation

FORMAT_VERSION = 1

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS episodes (key TEXT PRIMARY KEY, task TEXT, seed INTEGER, program TEXT, outcome TEXT);
CREATE TABLE IF NOT EXISTS jobs (
    name TEXT PRIMARY KEY, role TEXT, task TEXT, agent TEXT, isolation TEXT, budget INTEGER, programs INTEGER
);
CREATE TABLE IF NOT EXISTS spending (
    call TEXT PRIMARY KEY, job TEXT, task TEXT, settled INTEGER,
    input_tokens INTEGER, cache_write_tokens INTEGER, cache_read_tokens INTEGER, output_tokens INTEGER, dollars REAL
);
CREATE TABLE IF NOT EXISTS heldout (
    task TEXT, program TEXT, conditions TEXT, environment TEXT, seeds TEXT, successes INTEGER,
    PRIMARY KEY (task, program, conditions, environment, seeds)
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Spending(Model):
    """Tokens and their price. The three kinds of input do not overlap."""

    input_tokens: int = 0
    cache_write_tokens: int = 0
    cache_read_tokens: int = 0
    output_tokens: int = 0
    dollars: float = 0.0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.cache_write_tokens + self.cache_read_tokens + self.output_tokens

    def __str__(self) -> str:
        cost = f", ${self.dollars:,.2f}" if self.dollars else ""
        return f"{self.tokens:,} tokens ({self.cache_read_tokens:,} from the cache, {self.output_tokens:,} out){cost}"


class Ledger:
    """Indexes episodes, jobs with their budgets, what models cost, and every evaluation on held-out seeds."""

    def __init__(self, path: Path) -> None:
        # The default rollback journal, because write-ahead logging is unsafe on NFS.
        self._database = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
        self._lock = threading.Lock()
        try:
            ((version,),) = self._ask("PRAGMA user_version")
        except sqlite3.DatabaseError as error:
            raise InputError(f"Cannot read {path}: {error}.") from None
        if version > FORMAT_VERSION:
            raise InputError(f"{path} was written by a newer version of aspire (format {version}). Please upgrade.")
        if not version:
            self._database.executescript(_SCHEMA)

    def outcome(self, key: str) -> Outcome | None:
        rows = self._ask("SELECT outcome FROM episodes WHERE key = ?", key)
        return Outcome.model_validate_json(rows[0][0]) if rows else None

    def add_episode(self, key: str, program: str, outcome: Outcome) -> None:
        self._put("episodes", key, outcome.task, outcome.seed, program, outcome.model_dump_json())

    def add_job(
        self, name: str, role: str, task: str, agent: str, isolation: Isolation, budget: int, programs: int
    ) -> None:
        self._put("jobs", name, role, task, agent, isolation, budget, programs)

    def add_spending(self, call: str, job: str, task: str, spending: Spending, *, settled: bool) -> None:
        """Notes what a model call cost, or until it is settled the most that it can."""
        self._put("spending", call, job, task, settled, *spending.model_dump().values())

    def add_heldout(
        self, task: str, program: str, conditions: str, environment: str, seeds: Sequence[int], successes: int
    ) -> None:
        self._put("heldout", task, program, conditions, environment, json.dumps(sorted(seeds)), successes)

    def count_episodes(self) -> int:
        return int(self._ask("SELECT count(*) FROM episodes")[0][0])

    def isolation(self) -> Isolation:
        """Returns `advisory` if that was any job's."""
        return "advisory" if self._ask("SELECT 1 FROM jobs WHERE isolation = 'advisory'") else "enforced"

    def spending(self, **equal: object) -> Spending:
        """Adds up the calls with a given `job`, `task` or `settled`."""
        totals = ", ".join(f"total({column})" for column in Spending.model_fields)
        where = " AND ".join(["1", *(f"{column} = ?" for column in equal)])
        (row,) = self._ask(f"SELECT {totals} FROM spending WHERE {where}", *equal.values())
        return Spending(**dict(zip(Spending.model_fields, row, strict=True)))

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _put(self, table: str, *row: object) -> None:
        self._ask(f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", *row)

    def _ask(self, statement: str, *parameters: object) -> list[Any]:
        with self._lock:
            return self._database.execute(statement, parameters).fetchall()
