"""The SQLite index of a results folder. Only the driver writes it, from any of its threads."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from aspire.contracts.errors import InputError
from aspire.contracts.trials import Model
from aspire.library.evidence import Isolation

FORMAT_VERSION = 1
NO_PROGRAM = "no_program"  # The failure of a task's seeds when no agent wrote one.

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
CREATE TABLE IF NOT EXISTS scores (
    task TEXT, seed INTEGER, split TEXT, task_success INTEGER, program_ok INTEGER, termination_reason TEXT,
    failure TEXT, diagnosis TEXT, ticks INTEGER, track TEXT, perception TEXT, protocol TEXT, start TEXT,
    program TEXT, environment TEXT, record TEXT, PRIMARY KEY (task, seed)
);
CREATE TABLE IF NOT EXISTS costs (task TEXT, episodes INTEGER, tokens INTEGER, dollars REAL, final INTEGER);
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


class Scored(NamedTuple):
    """One of the episodes that a folder's score consists of. `record` is relative to that folder."""

    task: str
    seed: int
    split: str
    task_success: bool
    program_ok: bool
    termination_reason: str
    failure: str
    diagnosis: str
    ticks: int
    track: str
    perception: str
    protocol: str
    start: str
    program: str
    environment: str
    record: str


class Cost(NamedTuple):
    """What one try at a task took, without held-out episodes. The `final` one found the program that stands."""

    task: str
    episodes: int
    tokens: int
    dollars: float
    final: bool = True


class Ledger:
    """Indexes episodes, jobs with their budgets, what models cost, every held-out evaluation, and the scores."""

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

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def outcomes(self, keys: Sequence[str]) -> dict[str, str]:
        """Returns, as JSON, those of some episodes that are indexed."""
        query = "SELECT key, outcome FROM episodes WHERE key IN (SELECT value FROM json_each(?))"
        return dict(self._ask(query, json.dumps(keys)))

    def add_episodes(self, episodes: Sequence[tuple[str, str, int, str, str]]) -> None:
        """Indexes episodes, each given as its key, task and seed, its program's hash, and its outcome as JSON."""
        self._put("episodes", episodes)

    def add_job(
        self, name: str, role: str, task: str, agent: str, isolation: Isolation, budget: int, programs: int
    ) -> None:
        self._put("jobs", [(name, role, task, agent, isolation, budget, programs)])

    def add_spending(self, call: str, job: str, task: str, spending: Spending, *, settled: bool) -> None:
        """Notes what a model call cost, or until it is settled the most that it can."""
        self._put("spending", [(call, job, task, settled, *spending.model_dump().values())])

    def add_heldout(self, evaluations: Iterable[tuple[str, str, str, str, Sequence[int], int]]) -> None:
        """Notes evaluations, each as its task, program, conditions, environment, seeds and successes."""
        self._put("heldout", [(*what, json.dumps(sorted(seeds)), solved) for *what, seeds, solved in evaluations])

    def set_scores(self, scores: Iterable[Scored], costs: Iterable[Cost] = ()) -> None:
        """Replaces the folder's score, so that it never mixes those of two commands."""
        self._write(
            [
                ("DELETE FROM scores", [()]),
                ("DELETE FROM costs", [()]),
                *_inserts(scores=list(scores), costs=list(costs)),
            ]
        )

    def scores(self) -> list[Scored]:
        rows = self._ask("SELECT * FROM scores ORDER BY rowid")
        return [Scored(task, seed, split, bool(won), bool(ok), *rest) for task, seed, split, won, ok, *rest in rows]

    def costs(self) -> list[Cost]:
        return [Cost._make((*spent, bool(final))) for *spent, final in self._ask("SELECT * FROM costs ORDER BY rowid")]

    def cost_so_far(self, task: str, heldout: Sequence[int]) -> Cost:
        """Adds up all that a task has taken."""
        query = "SELECT count(*) FROM episodes WHERE task = ? AND seed NOT IN (SELECT value FROM json_each(?))"
        ((episodes,),), spent = (
            self._ask(query, task, json.dumps(list(heldout))),
            self.spending(task=task, settled=True),
        )
        return Cost(task, episodes, spent.tokens, spent.dollars)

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

    def _put(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            self._write(_inserts(**{table: rows}))

    def _write(self, statements: Iterable[tuple[str, Sequence[Sequence[object]]]]) -> None:
        """Runs statements, each on its rows, as one transaction."""
        with self._lock, self._database:
            self._database.execute("BEGIN IMMEDIATE")
            for statement, rows in statements:
                self._database.executemany(statement, rows)

    def _ask(self, statement: str, *parameters: object) -> list[Any]:
        with self._lock:
            return self._database.execute(statement, parameters).fetchall()


def _inserts(**tables: Sequence[Sequence[object]]) -> list[tuple[str, Sequence[Sequence[object]]]]:
    return [
        (f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
        for table, rows in tables.items()
        if rows
    ]
