"""A job folder keeps options, marks and cluster ids from run to run. docs/formats.md describes its database."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from assin_sts.errors import AssinError
from assin_sts.matching.marks import Mark, MarkedRow
from assin_sts.runtime.atomic import staged
from assin_sts.tables import Table
from assin_sts.tables.table import column_key
from assin_sts.text.normalisation import fold, normalise

FORMAT_VERSION = 1
DATABASE = "job.sqlite"
_SCHEMA = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    # Marks are only ever added. The last one on a pair holds, and NULL takes a mark back.
    "CREATE TABLE marks (id INTEGER PRIMARY KEY, left_row TEXT NOT NULL, right_row TEXT NOT NULL, same INTEGER)",
    "CREATE TABLE clusters (cells TEXT, copy INTEGER, cluster INTEGER NOT NULL, PRIMARY KEY (cells, copy))",
)


def _json(value: Any) -> str:
    return json.dumps(value, sort_keys=True)  # ASCII, because a cell can hold a lone surrogate


def _plain(cell: str) -> str:
    return fold(normalise(cell))


class JobFolder:
    """Each call is one transaction, which is on disk when the call returns. Several processes may share a job."""

    def __init__(self, folder: Path, kind: str | None = None) -> None:
        """`kind` is match or dedupe. The first run that succeeds sets it."""
        self.folder, self._kind = folder, kind
        if folder.is_file() or (
            folder.is_dir() and not (folder / DATABASE).exists() and (folder / "model.json").exists()
        ):
            raise AssinError("not_a_job", path=folder)
        if not (folder / DATABASE).exists():
            self._create()
        with self._transaction() as database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if not version:
                raise AssinError("job_is_empty", path=folder / DATABASE)
        if version > FORMAT_VERSION:
            raise AssinError("job_from_later_release", path=folder, version=version)
        if kind and self.setting("kind", kind) != kind:
            raise AssinError("job_of_other_kind", path=folder, kind=self.setting("kind"))

    def _create(self) -> None:
        """The database gets its name only once it has its tables, so an empty one is always damage."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / ".lock"):
            if not (self.folder / DATABASE).exists():
                with staged(self.folder / DATABASE) as draft, closing(sqlite3.connect(draft)) as database:
                    database.executescript(";".join([*_SCHEMA, f"PRAGMA user_version = {FORMAT_VERSION}"]))

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with (
                closing(sqlite3.connect(self.folder / DATABASE, timeout=60, isolation_level=None)) as database,
                database,
            ):
                database.execute("PRAGMA synchronous = EXTRA")  # or a power cut can undo the last commit
                database.execute("BEGIN IMMEDIATE")
                yield database
        except sqlite3.Error as error:
            raise AssinError("job_unreadable", path=self.folder / DATABASE, cause=str(error)) from None

    def setting(self, name: str, default: Any = None) -> Any:
        with self._transaction() as database:
            found = database.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
        return json.loads(found[0]) if found else default

    def keep_settings(self, **values: Any) -> None:
        with self._transaction() as database:
            database.executemany("REPLACE INTO settings VALUES (?, ?)", [(k, _json(v)) for k, v in values.items()])

    def options(self) -> dict[str, Any]:
        return dict(self.setting("options", {}))

    def keep_options(self, options: Mapping[str, Any]) -> None:
        self.keep_settings(options=options, **({"kind": self._kind} if self._kind else {}))

    def _history(self) -> list[tuple[MarkedRow, MarkedRow, int | None]]:
        with self._transaction() as database:
            rows = database.execute("SELECT left_row, right_row, same FROM marks ORDER BY id").fetchall()
        return [(MarkedRow(**json.loads(a)), MarkedRow(**json.loads(b)), same) for a, b, same in rows]

    def marks(self) -> list[Mark]:
        """The marks that hold, the oldest first."""
        current: dict[object, Mark] = {}
        for left, right, same in self._history():
            current.pop(key := self._pair(left, right), None)
            if same is not None:
                current[key] = Mark(left, right, bool(same))
        return list(current.values())

    def changes(self) -> int:
        """A count that rises whenever a mark is made or taken back."""
        with self._transaction() as database:
            return int(database.execute("SELECT count(*) FROM marks").fetchone()[0])

    def _pair(self, left: MarkedRow, right: MarkedRow) -> object:
        rows = [(sorted(row.cells.items()) or row.text, row.number) for row in (left, right)]
        return tuple(sorted(map(_json, rows)) if self._kind == "dedupe" else map(_json, rows))

    def record(self, verdicts: Iterable[tuple[MarkedRow, MarkedRow, bool | None]]) -> None:
        rows = [(_json(vars(left)), _json(vars(right)), same) for left, right, same in verdicts]
        with self._transaction() as database:
            database.executemany("INSERT INTO marks (left_row, right_row, same) VALUES (?, ?, ?)", rows)

    def add_marks(self, marks: Sequence[Mark], only_new: bool = False) -> None:
        """With `only_new`, skip any mark that the job has ever had, since an old output may show a stale one."""
        past = self._history() if only_new else [(mark.left, mark.right, mark.same) for mark in self.marks()]
        known = {(self._pair(left, right), same) for left, right, same in past}
        self.record((m.left, m.right, m.same) for m in marks if (self._pair(m.left, m.right), m.same) not in known)

    def next_cluster_id(self) -> int:
        return int(self.setting("last_cluster", 0)) + 1

    def cluster_ids(self, table: Table, compared: Sequence[int]) -> dict[int, int]:
        """The ids that the table's rows got before. A row is known by all its cells, or else by the `compared` ones."""
        with self._transaction() as database:
            kept = database.execute("SELECT cells, copy, cluster FROM clusters").fetchall()
        names = [column_key(table.distinct_header()[column]) for column in compared]
        exact = {(cells, copy): cluster for cells, copy, cluster in kept}
        by_compared: dict[tuple[str, ...], set[int]] = {}
        for cells, _, cluster in kept:
            by_compared.setdefault(tuple(map(json.loads(cells).get, names)), set()).add(cluster)
        found = {}
        for row, (cells, copy) in enumerate(_identities(table)):
            compared_cells = tuple(map(json.loads(cells).get, names))
            alike = by_compared.get(compared_cells, set()) if any(compared_cells) else set()
            if cluster := exact.get((cells, copy)) or (min(alike) if len(alike) == 1 else None):
                found[row] = cluster
        return found

    def keep_clusters(self, table: Table, clusters: Sequence[int], merged: Mapping[int, int]) -> None:
        rows = [(*identity, cluster) for identity, cluster in zip(_identities(table), clusters, strict=True)]
        last = max(self.next_cluster_id() - 1, *clusters)
        with self._transaction() as database:
            database.executemany(
                "UPDATE clusters SET cluster = ? WHERE cluster = ?", [(new, old) for old, new in merged.items()]
            )
            database.executemany("REPLACE INTO clusters VALUES (?, ?, ?)", rows)
            database.execute("REPLACE INTO settings VALUES ('last_cluster', ?)", [_json(last)])


def _identities(table: Table) -> Iterator[tuple[str, int]]:
    """Each row's cells, and how many equal rows came before it."""
    names, seen = list(map(column_key, table.distinct_header())), Counter[str]()
    for cells in zip(*map(table.cells, range(len(names))), strict=True):
        key = _json(dict(zip(names, map(_plain, cells), strict=True)))
        yield key, seen[key]
        seen[key] += 1
