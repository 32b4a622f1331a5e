"""A job folder keeps options, labels and cluster ids from run to run. docs/formats.md describes its
database.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from assin_sts.errors import AssinError
from assin_sts.matching.labels.labels import Label, LabelledRow
from assin_sts.runtime.atomic import PRIVATE_FOLDER, staged
from assin_sts.runtime.watching import stop_if_cancelled

FORMAT_VERSION = 3
DATABASE = "job.sqlite"
Verdict = tuple[LabelledRow, LabelledRow | None, bool | None]  # None takes a label back
_SINCE_VERSION_2 = (
    "CREATE TABLE examples (id INTEGER PRIMARY KEY, left_key TEXT NOT NULL, label TEXT NOT NULL)"
)
_SINCE_VERSION_3 = "ALTER TABLE examples ADD COLUMN source TEXT NOT NULL DEFAULT 'examples'"
_OPTIONS_OF_CLUSTERS = """INSERT INTO settings
    SELECT 'clustered_with', '{"options": ' || value || '}' FROM settings WHERE name = 'options'"""
_SCHEMA = (
    _SINCE_VERSION_2,
    _SINCE_VERSION_3,
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    # Labels are only ever added. The last one on a pair holds, and NULL takes a label back.
    "CREATE TABLE marks (id INTEGER PRIMARY KEY, left_row TEXT NOT NULL, "
    "right_row TEXT NOT NULL, same INTEGER)",
    "CREATE TABLE clusters (cells TEXT, copy INTEGER, cluster INTEGER NOT "
    "NULL, PRIMARY KEY (cells, copy))",
)


def _json(value: Any) -> str:
    return json.dumps(value, sort_keys=True)  # ASCII, because a cell can hold a lone surrogate


def _row(written: str) -> Any:
    return (values := json.loads(written)) and LabelledRow(**values)


class JobFolder:
    """Each call is one transaction, which is on disk when the call returns.

    Several processes may share a job.
    """

    def __init__(self, folder: Path, kind: str | None = None) -> None:
        """`kind` is match or dedupe. The first run that succeeds sets it."""
        self.folder, self._kind = folder, kind
        if folder.is_file() or (
            folder.is_dir()
            and not (folder / DATABASE).exists()
            and (folder / "model.json").exists()
        ):
            raise AssinError("not_a_job", path=folder)
        if not (folder / DATABASE).exists():
            self._create()
        with self._transaction() as database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if not version:
                raise AssinError("job_is_empty", path=folder / DATABASE)
            if version == 1:
                database.execute(_SINCE_VERSION_2)
                database.execute(_OPTIONS_OF_CLUSTERS)
            if version < FORMAT_VERSION:
                database.execute(_SINCE_VERSION_3)
                database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        if version > FORMAT_VERSION:
            raise AssinError("job_from_later_release", path=folder, version=version)
        if kind and self.setting("kind", kind) != kind:
            raise AssinError("job_of_other_kind", path=folder, kind=self.setting("kind"))

    def _create(self) -> None:
        """The database gets its name only once it has its tables, so an empty one is
        always damage.
        """
        self.folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
        with FileLock(self.folder / ".lock"):
            if (self.folder / DATABASE).exists():
                return
            with (
                staged(self.folder / DATABASE, private=True) as draft,
                self._connection(draft) as database,
            ):
                database.executescript(
                    ";".join([*_SCHEMA, f"PRAGMA user_version = {FORMAT_VERSION}"])
                )

    @contextmanager
    def _connection(self, path: Path) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
                yield database
        except sqlite3.Error as error:
            raise AssinError(
                "job_unreadable", path=self.folder / DATABASE, cause=str(error)
            ) from None

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._connection(self.folder / DATABASE) as database, database:
            # Or a power cut can undo the last commit.
            database.execute("PRAGMA synchronous = EXTRA")
            database.execute("BEGIN IMMEDIATE")
            yield database

    def setting(self, name: str, default: Any = None) -> Any:
        with self._transaction() as database:
            found = database.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
        return json.loads(found[0]) if found else default

    def keep_settings(self, **values: Any) -> None:
        with self._transaction() as database:
            database.executemany(
                "REPLACE INTO settings VALUES (?, ?)", [(k, _json(v)) for k, v in values.items()]
            )

    def options(self) -> dict[str, Any]:
        return dict(self.setting("options", {}))

    def keep_options(self, options: Mapping[str, Any]) -> None:
        self.keep_settings(options=options, **({"kind": self._kind} if self._kind else {}))

    def _history(
        self, until: int | None = None
    ) -> list[tuple[LabelledRow, LabelledRow | None, int | None]]:
        with self._transaction() as database:
            rows = database.execute(
                "SELECT left_row, right_row, same FROM marks ORDER BY id"
            ).fetchall()
        return [(_row(left), _row(right), same) for left, right, same in rows[:until]]

    def reviews(self, until: int | None = None) -> list[Label]:
        """The labels that hold, the oldest first; or those that held when `changes` was `until`."""
        current: dict[object, Label] = {}
        for left, right, same in self._history(until):
            current.pop(key := self._pair(left, right), None)
            if same is not None:
                current[key] = Label(left, right, bool(same))
        return list(current.values())

    def examples(self) -> list[Label]:
        """Of the sources that speak about one left row, the latest holds."""
        with self._transaction() as database:
            rows = database.execute(
                "SELECT left_key, source, label FROM examples ORDER BY id"
            ).fetchall()
        latest = {key: source for key, source, _ in rows}
        return [
            Label.from_json(json.loads(label))
            for key, source, label in rows
            if latest[key] == source
        ]

    def sources(self) -> dict[str, int]:
        """The name of each file of answers, and how many it gave."""
        with self._transaction() as database:
            return dict(
                database.execute(
                    "SELECT source, count(*) FROM examples GROUP BY source ORDER BY max(id)"
                )
            )

    def forget(self, source: str) -> None:
        if source not in self.sources():
            raise AssinError(
                "no_such_source", path=self.folder, name=source, sources=list(self.sources()) or "-"
            )
        with self._transaction() as database:
            database.execute("DELETE FROM examples WHERE source = ?", [source])

    def labels(self, until: int | None = None) -> list[Label]:
        return [*self.examples(), *self.reviews(until)]

    def taken_back(self, since: int) -> list[LabelledRow]:
        """The rows of the labels that were taken back after `changes` was `since`."""
        return [
            row
            for *rows, same in self._history()[since:]
            if same is None
            for row in rows
            if isinstance(row, LabelledRow)
        ]

    def changes(self) -> int:
        """A count that rises whenever a review's label is made or taken back."""
        with self._transaction() as database:
            return int(database.execute("SELECT count(*) FROM marks").fetchone()[0])

    def _pair(self, left: LabelledRow, right: LabelledRow | None) -> object:
        rows = [
            row and (sorted(row.cells.items()) or row.text, row.number) for row in (left, right)
        ]
        return tuple(sorted(map(_json, rows)) if self._kind == "dedupe" else map(_json, rows))

    def record(self, verdicts: Iterable[Verdict]) -> tuple[int, int]:
        """Gives the count of changes before and after."""
        rows = [
            (_json(vars(left)), _json(right and vars(right)), same)
            for left, right, same in verdicts
        ]
        with self._transaction() as database:
            before = database.execute("SELECT count(*) FROM marks").fetchone()[0]
            database.executemany(
                "INSERT INTO marks (left_row, right_row, same) VALUES (?, ?, ?)", rows
            )
        return before, before + len(rows)

    def undoing(self, start: int, end: int) -> list[Verdict]:
        """The verdicts that restore what some changes replaced."""
        earlier = {self._pair(one.left, one.right): one.same for one in self.reviews(start)}
        return [
            (left, right, earlier.get(self._pair(left, right)))
            for left, right, _ in self._history()[start:end]
        ]

    def add_reviews(self, labels: Sequence[Label], only_new: bool = False) -> None:
        """With `only_new`, skip any label that the job has ever had, since an old output may show a
        stale one.
        """
        past = (
            self._history()
            if only_new
            else [(one.left, one.right, one.same) for one in self.reviews()]
        )
        known = {(self._pair(left, right), same) for left, right, same in past}
        self.record(
            (m.left, m.right, m.same)
            for m in labels
            if (self._pair(m.left, m.right), m.same) not in known
        )

    def add_examples(self, examples: Sequence[Label], source: str) -> None:
        """An example replaces what the same source said about its left row before."""
        source = source.encode(errors="backslashreplace").decode()
        rows = [(_json(sorted(one.left.key)), _json(one.as_json()), source) for one in examples]
        keys = {key for key, _, _ in rows}
        with self._transaction() as database:
            kept = database.execute(
                "SELECT id, left_key FROM examples WHERE source = ?", [source]
            ).fetchall()
            database.executemany(
                "DELETE FROM examples WHERE id = ?", [(n,) for n, key in kept if key in keys]
            )
            database.executemany(
                "INSERT INTO examples (left_key, label, source) VALUES (?, ?, ?)", rows
            )

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Two runs that gave out cluster ids at once would give out the same ones, so the second
        waits.
        """
        lock = FileLock(self.folder / ".run.lock")
        while True:
            with suppress(Timeout), lock.acquire(timeout=0.2):
                yield
                return
            stop_if_cancelled()

    def clusters(self) -> dict[tuple[str, int], int]:
        """The id of each row, by its cells and by how many equal rows came before it."""
        with self._transaction() as database:
            return {
                (cells, copy): id_
                for cells, copy, id_ in database.execute(
                    "SELECT cells, copy, cluster FROM clusters"
                )
            }

    def keep_clusters(
        self, ids: Mapping[tuple[str, int], int], merged: Mapping[int, int], **settings: Any
    ) -> None:
        settings["last_cluster"] = max([self.setting("last_cluster", 0), *ids.values()])
        with self._transaction() as database:
            database.execute("CREATE TEMPORARY TABLE moves (old INTEGER PRIMARY KEY, new INTEGER)")
            database.executemany("INSERT INTO moves VALUES (?, ?)", merged.items())
            database.execute(
                "UPDATE clusters SET cluster = (SELECT new FROM moves WHERE old = cluster)"
                " WHERE cluster IN (SELECT old FROM moves)"
            )
            database.executemany(
                "REPLACE INTO clusters VALUES (?, ?, ?)", [(*row, id_) for row, id_ in ids.items()]
            )
            database.executemany(
                "REPLACE INTO settings VALUES (?, ?)", [(k, _json(v)) for k, v in settings.items()]
            )
