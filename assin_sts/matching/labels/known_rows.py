"""Recognise the rows that a job has clustered before."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from rapidfuzz.fuzz import ratio
from rapidfuzz.process import extractOne

from assin_sts.matching.decide.clusters import History
from assin_sts.matching.labels.finding import RowFinder
from assin_sts.matching.labels.job_folder import JobFolder
from assin_sts.matching.labels.labels import plain
from assin_sts.matching.schema.schema import Schema
from assin_sts.resources.home import digest
from assin_sts.tables import Table
from assin_sts.tables.reviewed import added_columns
from assin_sts.tables.table import column_key

Identity = tuple[str, int]  # a row's cells as JSON, and how many equal rows came before it
_CORRECTED = 85  # the lowest likeness, from 0 to 100, of a cell and its correction
_MOST_TRIED = 2000  # old rows that a changed cell is compared with
# Options.
_SHAPING = ("compare", "columns", "require_equal", "ignore_words", "match_at", "min_precision")


class KnownRows:
    """A table's rows, and the cluster ids that a job has for them."""

    def __init__(self, job: JobFolder, table: Table, schema: Schema) -> None:
        self.job, self._finder, self._rows = job, RowFinder(table), identities(table)
        self._compared = [schema.headers[0][column] for column in schema.used_columns(0)]

    def _state(self, options: Mapping[str, Any]) -> dict[str, Any]:
        return {
            "options": options,
            "examples": digest([one.as_json() for one in self.job.examples()]),
            "changes": self.job.changes(),
        }

    def history(self, options: Mapping[str, Any]) -> History:
        """Changed options or examples open every cluster.

        A label that was taken back opens those of its rows.
        """
        self._stored, self._now = self.job.clusters(), self._state(options)
        self._ids = old_ids(self._rows, self._stored, self._compared)
        before = {"examples": digest([]), "changes": 0, "options": options} | self.job.setting(
            "clustered_with", {}
        )
        changed = any(
            _words(before["options"].get(name)) != _words(options.get(name)) for name in _SHAPING
        )
        is_open = np.full(len(self._rows), changed or before["examples"] != self._now["examples"])
        for row in self.job.taken_back(before["changes"]):
            is_open[self._finder.with_cells(row)] = True
        return History(self._ids, is_open, self.job.setting("last_cluster", 0) + 1)

    def keep(self, ids: np.ndarray, options: Mapping[str, Any]) -> None:
        """After `history`.

        The rows that this table lacks follow their cluster, if it became part of another.
        """
        moves, kept = (
            sorted(set(zip(self._ids.tolist(), ids.tolist(), strict=True)), reverse=True),
            set(ids.tolist()),
        )
        merged = {old: new for old, new in moves if old and old not in kept}
        new = {
            row: id_
            for row, id_ in zip(self._rows, ids.tolist(), strict=True)
            if self._stored.get(row) != id_
        }
        self.job.keep_clusters(
            new, merged, options=options, kind="dedupe", clustered_with=self._now
        )


def _words(option: Any) -> Any:
    """`"a,b"` and `["a", "b"]` are one value."""
    if not isinstance(option, str | list):
        return option
    return (
        sorted(
            word.strip()
            for word in ",".join([option] if isinstance(option, str) else option).split(",")
            if word
        )
        or None
    )


def identities(table: Table) -> list[Identity]:
    added, seen, found = added_columns(table), Counter[str](), []
    names = {
        place: column_key(name)
        for place, name in enumerate(table.distinct_header())
        if place not in added
    }
    for cells in zip(*map(table.cells, names), strict=True):
        key = json.dumps(dict(zip(names.values(), map(plain, cells), strict=True)), sort_keys=True)
        found.append((key, seen[key]))
        seen[key] += 1
    return found


def old_ids(
    rows: Sequence[Identity], stored: Mapping[Identity, int], compared: Sequence[str]
) -> np.ndarray:
    """0 for a new row.

    A row is known by all its cells, or by the `compared` ones, or by all its cells but one.
    """
    ids = np.array([stored.get(row, 0) for row in rows], dtype=int)
    if ids.all() or not stored:
        return ids
    old, names = {row: json.loads(row[0]) for row in stored}, list(map(column_key, compared))
    new = {place: json.loads(rows[place][0]) for place in np.flatnonzero(ids == 0).tolist()}
    by_compared: dict[tuple[str, ...], set[int]] = {}
    for row, cells in old.items():
        by_compared.setdefault(tuple(map(cells.get, names)), set()).add(stored[row])
    for place, cells in list(new.items()):
        if (
            any(key := tuple(map(cells.get, names)))
            and len(alike := by_compared.get(key, set())) == 1
        ):
            ids[place] = min(alike)
            del new[place]
    gone = {row: old[row] for row in sorted(old.keys() - set(rows))}
    for name in json.loads(rows[0][0]) if gone and new else ():
        for place, row in _corrected(name, new, gone, old).items():
            ids[place] = stored[row]
            del new[place]
    return ids


def _corrected(
    name: str,
    new: dict[int, dict[str, str]],
    gone: dict[Identity, dict[str, str]],
    old: dict[Identity, dict[str, str]],
) -> dict[int, Identity]:
    """New rows that differ in this column alone from an old row that is no longer in the table."""

    def rest(cells: dict[str, str]) -> tuple[tuple[str, str], ...]:
        return tuple(item for item in cells.items() if item[0] != name)

    holders, found = Counter(map(rest, old.values())), {}
    candidates: dict[tuple[tuple[str, str], ...], dict[Identity, str]] = {}
    for row, cells in gone.items():
        candidates.setdefault(rest(cells), {})[row] = cells.get(name, "")
    for place, cells in new.items():
        if not 0 < len(alike := candidates.get(others := rest(cells), {})) <= _MOST_TRIED:
            continue
        filled = sum(bool(cell) for _, cell in others)
        # If most old rows are gone, this is another list, in which a like row is a like row and no
        # correction.
        is_same_list = 2 * len(gone) <= len(old)
        is_named_by_rest = holders[others] == 1 and filled > (
            bool(cells[name]) and all(alike.values())
        ) + (not is_same_list)
        best = extractOne(
            cells[name], alike, scorer=ratio, score_cutoff=0 if is_named_by_rest else _CORRECTED
        )
        if best and (is_named_by_rest or is_same_list):
            found[place] = best[2]
    return found
