"""What reviewing gains: answer the review queue from the truth, 20 marks at a time, and match again.

Usage: python -m benchmarks.marks TASKS_FOLDER [test|train]

The rows that were marked are left out of the figures, both before and after.
"""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from assin_sts.jobs import match
from assin_sts.matching.queue import review_queue
from assin_sts.matching.ranking import MATCH
from assin_sts.runtime.arrays import opens_group
from assin_sts.runtime.notices import muted
from assin_sts.tables import Table, read_table
from benchmarks.matching_tasks import FIVE, Task
from benchmarks.real_tables import Measures, f1, show

STOPS = (10, 20, 40, 60, 80, 100)
SHOWN = (10, 40, 100)
ROWS = 1000


def first_and_matched(result: match.MatchResult) -> tuple[np.ndarray, np.ndarray]:
    ranking, size = result.outcome.ranking, len(result.tables[0].rows)
    first, opens = np.full(size, -1), opens_group(ranking.left)
    first[ranking.left[opens]] = ranking.right[opens]
    return first, ranking.outcomes(size) == MATCH


def review(task: Task, left: Table, right: Table, wrong_every: int) -> Iterator[tuple[int, Measures, Measures]]:
    """At each stop: the number of marks, and the measures before any mark and now."""
    result = match.match(left, right, match.MatchOptions())
    before, unmarked, marked = first_and_matched(result), np.ones(len(left.rows), dtype=bool), []
    slip = random.Random(0).randrange(10)  # so that the first ten marks have a wrong one
    for stop in STOPS:
        ranking, table = result.outcome.ranking, result.table
        lines = {(row[0], row[1]): row for row in table.rows}
        for entry in review_queue(result.outcome)[: stop - len(marked)]:
            i, j = int(ranking.left[entry]), int(ranking.right[entry])
            is_wrong = bool(wrong_every) and len(marked) % wrong_every == slip
            marked.append(
                [*lines[i + 1, j + 1][:5], int((j in task.partners[i]) != is_wrong), *lines[i + 1, j + 1][6:]]
            )
            unmarked[i] = False
        reviewed = Table(table.header, marked, Path("reviewed"), list(range(len(marked))))
        result = match.match(left, right, match.MatchOptions(reviews=[reviewed]))
        if stop in SHOWN:
            yield len(marked), task.measures(*before, unmarked), task.measures(*first_and_matched(result), unmarked)


def main(folder: Path, split: str) -> None:
    for wrong_every in (0, 20):
        print("One mark in twenty is wrong:" if wrong_every else "All marks are right:")
        last = []
        for name in FIVE:
            task = Task.load(folder, name, split)
            left, right = read_table(task.left_path), read_table(task.right_path)
            if split == "train":
                left, task = (
                    left.split(ROWS)[0],
                    Task(*[task.left_path] * 2, task.left, task.right, task.partners[:ROWS]),
                )
            for marks, before, after in review(task, left, right, wrong_every):
                changes = {f"{key}_change": after[key] - before[key] for key in ("precision", "recall")}
                figures = {key: after[key] for key in ("precision", "recall")} | changes
                show(name, f"{marks} marks", figures | {"f1_change": f1(after) - f1(before)})
            last.append(figures)
        show("mean", "at the last stop", {key: float(np.mean([one[key] for one in last])) for key in last[0]})


if __name__ == "__main__":
    with muted():
        main(Path(sys.argv[1]), (*sys.argv[2:], "test")[0]) if len(sys.argv) in (2, 3) else sys.exit(__doc__)
