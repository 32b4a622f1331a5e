"""The matcher on the real tasks' test rows, with no options, beside its peers.

Usage: python -m benchmarks.real_tables TASKS_FOLDER [REBUILT_FOLDER]

REBUILT_FOLDER comes from the matcher's rebuild with --leave-out. A peer's cut-off has the best F1 on training rows.
"""

import resource
import subprocess
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from scipy.sparse.csgraph import connected_components

from assin_sts.jobs import dedupe, match
from assin_sts.matching.texts import stage
from assin_sts.matching.texts.shipped import shipped_matcher
from assin_sts.runtime.notices import muted
from assin_sts.tables import write_table
from benchmarks import table_peers
from benchmarks.matching_tasks import FIVE, Task, calibration_error, first_candidates, pair_measures
from benchmarks.texts import read

PEERS = {"TF-IDF": table_peers.tfidf_similarities, "RapidFuzz": table_peers.rapidfuzz_similarities}
Measures = dict[str, float]


def show(task: str, system: str, measures: Measures) -> None:
    print(f"{task:12} {system:22}", "  ".join(f"{name} {value:.3f}" for name, value in measures.items()), flush=True)


def f1(measures: Measures) -> float:
    return 2 * measures["precision"] * measures["recall"] / max(measures["precision"] + measures["recall"], 1e-9)


def using(folder: Path) -> AbstractContextManager[object]:
    return patch.object(stage, "shipped_matcher", lambda: shipped_matcher(folder))


def command_seconds(*arguments: object) -> float:
    """The CPU time of a whole command, from the start of its process."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "assin_sts", *map(str, arguments)], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def ours(task: Task, out: Path) -> Measures:
    first, matched, probability = first_candidates(out)
    return task.measures(first, matched) | {"calibration": calibration_error(probability, task.is_right(first))}


def peer(folder: Path, name: str, find: Callable[[Task], table_peers.Found]) -> Measures:
    train, test = (Task.load(folder, name, split) for split in ("train", "test"))
    first, score = find(train)
    cut = max(np.quantile(score, np.linspace(0, 1, 101)), key=lambda cut: f1(train.measures(first, score >= cut)))
    first, score = find(test)
    return test.measures(first, score >= cut)


def five_tasks(folder: Path, rebuilt: Path | None, out: Path) -> None:
    results: dict[str, list[Measures]] = {}
    for name in FIVE:
        task = Task.load(folder, name)
        seconds = command_seconds("match", task.left_path, task.right_path, "--out", out)
        found = {"matcher": ours(task, out) | {"cpu_seconds": seconds}}
        if rebuilt:
            with using(rebuilt / name), muted():
                write_table(match.match(task.left_path, task.right_path, match.MatchOptions()).table, out)
            found["trained without it"] = ours(task, out)
        for system, similarities in PEERS.items():
            found[system] = peer(folder, name, lambda t, s=similarities: table_peers.best_of(s(t.left, t.right)))
        if name in table_peers.SPLINK_COLUMNS:
            show(name, "Splink", peer(folder, name, lambda t, n=name: table_peers.splink(n, t.left, t.right)))
        for system, measures in found.items():
            show(name, system, measures)
            results.setdefault(system, []).append(measures)
    for system, every in results.items():
        show("mean", system, {key: float(np.mean([one[key] for one in every])) for key in every[0]})


def suppliers(folder: Path, rebuilt: Path | None) -> None:
    things = {row["id"]: row["entity"] for row in read(folder / "suppliers" / "truth.csv")}
    train, test = (read(folder / "suppliers" / f"rows-{split}.csv") for split in ("train", "test"))

    def measured(rows: list, clusters: list) -> Measures:
        return pair_measures(clusters, [things[row["id"]] for row in rows])

    def clustered() -> Measures:
        with muted():
            return measured(test, dedupe.dedupe(folder / "suppliers" / "rows-test.csv", dedupe.DedupeOptions()).cluster)

    show("suppliers", "matcher", clustered())
    if rebuilt:
        with using(rebuilt / "companies"):
            show("suppliers", "trained without it", clustered())
    for system, similarities in PEERS.items():
        matrix = similarities(train, train)
        cuts = np.linspace(0.6, 0.98, 20) * matrix.max()
        cut = max(cuts, key=lambda cut: f1(measured(train, list(connected_components(matrix >= cut)[1]))))
        show("suppliers", system, measured(test, list(connected_components(similarities(test, test) >= cut)[1])))


def bank(folder: Path, out: Path) -> None:
    task = Task.load(folder, "bank")
    command_seconds("match", task.left_path, task.right_path, "--out", out)
    first, matched, _ = first_candidates(out)
    right = task.is_right(first)
    print(f"bank: {right.sum()} first, {(right & matched).sum()} right and {(~right & matched).sum()} wrong matches")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    tasks, without = Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else None
    with TemporaryDirectory() as scratch:
        five_tasks(tasks, without, Path(scratch, "out.csv"))
        suppliers(tasks, without)
        bank(tasks, Path(scratch, "out.csv"))
