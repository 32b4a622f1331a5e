"""The matcher where the right answer is mostly "none": catalogues to deduplicate, and rows with no
partner.

Usage: python -m benchmarks.distinct TASKS_FOLDER [REBUILT_FOLDER [SPLIT]]

With the folder that the matcher's recipe wrote, each task is left out of training. SPLIT is `test`,
or `train` to choose settings.
"""

import random
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from assin_sts.matching.decide.links import MATCH, NONE
from assin_sts.runtime.notices import muted
from assin_sts.tables import Table
from assin_sts.text.normalisation import fold, split_words
from assin_sts.workflows.dedupe import DedupeOptions, dedupe
from assin_sts.workflows.match import MatchOptions, match
from benchmarks.matching_tasks import (
    Measures,
    Row,
    Task,
    mean,
    networks_without,
    pair_measures,
    show,
)

# How many columns make an entry's text.
LISTS = {"faq": 1, "occupations": 1, "companies": 1, "diseases": 1, "invoices": 2, "electronics": 1}
_ENTRIES = 1500


def as_table(rows: list[Row]) -> Table:
    header = [name for name in rows[0] if name != "id"]
    return Table(
        header, [[row[name] for name in header] for row in rows], lines=list(range(len(rows)))
    )


def catalogue(task: Task, columns: int, draw: random.Random) -> list[tuple[str, int]]:
    """Alphabetical neighbours with their numbers.

    Up to a tenth come again, as a left row has them.
    """

    def text_of(row: Row) -> str:
        return " ".join(list(row.values())[1 : 1 + columns]).strip()

    def words_of(row: Row) -> tuple[str, ...]:
        return tuple(sorted(split_words(fold(text_of(row)))))

    rows_with = Counter(map(words_of, task.right))
    entries = [
        (text_of(row), number)
        for number, row in enumerate(task.right)
        if rows_with[words_of(row)] == 1
    ]
    entries.sort(key=lambda entry: fold(entry[0]))
    start = draw.randrange(max(len(entries) - _ENTRIES, 1))
    entries = entries[start : start + _ENTRIES]
    retyped = {
        min(partners): text_of(row)
        for row, partners in zip(task.left, task.partners, strict=True)
        if len(partners) == 1 and words_of(row) not in rows_with
    }
    again = [(retyped[number], number) for _, number in entries if number in retyped]
    return entries + draw.sample(again, min(len(again), len(entries) // 10))


def deduplicated(entries: list[tuple[str, int]], networks: str) -> Measures:
    texts, things = zip(*entries, strict=True)
    result = dedupe(
        [as_table([{"nome": text} for text in texts])], DedupeOptions(networks=networks)
    )
    clusters, links, quality = result.cluster, result.outcome.links, result.outcome.quality
    merged_away = (len(set(zip(clusters, things, strict=True))) - len(set(clusters))) / len(
        set(things)
    )
    thing = np.array(things)
    shown = thing[links.left][(thing[links.left] == thing[links.right]) & (links.decision != NONE)]
    return {
        "merged away": merged_away,
        **pair_measures(clusters, list(things)),
        "with review": len(set(shown)) / (len(things) - len(set(things))),
        "to review": float((result.outcome.row_decisions() == 1).mean()),
        "at least": quality.at_least or 0,
    }


def without_partners(task: Task, networks: str, draw: random.Random) -> Measures:
    """At most a fifth of the right table leaves, so that the others are still near neighbours."""
    asked = [number for number, partners in enumerate(task.partners) if partners]
    asked = draw.sample(asked, min(len(asked), len(task.right) // 5))
    gone = {partner for number in asked for partner in task.partners[number]}
    right = [row for number, row in enumerate(task.right) if number not in gone]
    result = match(
        as_table([task.left[number] for number in asked]),
        as_table(right),
        MatchOptions(networks=networks),
    )
    return {"matched with no partner": float((result.outcome.row_decisions() == MATCH).mean())}


def main(folder: Path, rebuilt: Path | None = None, split: str = "test") -> None:
    every = []
    for name, columns in LISTS.items():
        has_split = (folder / name / f"left-{split}.csv").exists()
        task, networks = (
            Task.load(folder, name, split if has_split else "test"),
            networks_without(rebuilt, name),
        )
        with muted():
            measures = deduplicated(catalogue(task, columns, random.Random(0)), networks)
            every.append(measures | without_partners(task, networks, random.Random(0)))
        show(name, "", every[-1])
    show("mean", "", mean(every))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]), *sys.argv[3:]) if len(sys.argv) > 1 else sys.exit(__doc__)
