"""The matcher on the real tasks' test rows, with no options, beside its peers.

Usage: python -m benchmarks.real_tables TASKS_FOLDER [REBUILT_FOLDER]

REBUILT_FOLDER comes from the matcher's recipe. A peer's cut-off has the best F1 on the training
rows. Where a task has none, it has the best F1 on the measured rows, which flatters the peer.
"""

import sys
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy.sparse.csgraph import connected_components

from assin_sts.runtime.notices import muted
from assin_sts.workflows.dedupe import DedupeOptions, dedupe
from assin_sts.workflows.match import MatchOptions, match
from benchmarks import table_peers
from benchmarks.matching_tasks import (
    FIVE,
    OTHERS,
    Measures,
    Task,
    calibration_error,
    first_candidates,
    mean,
    networks_without,
    pair_measures,
    show,
)
from benchmarks.texts import read

PEERS = {"TF-IDF": table_peers.tfidf_similarities, "RapidFuzz": table_peers.rapidfuzz_similarities}


def ours(task: Task, networks: str = "") -> Measures:
    start = time.perf_counter()
    result = match(task.left_path, task.right_path, MatchOptions(networks=networks))
    first, matched, probability = first_candidates(result)
    more = {
        "calibration": calibration_error(probability, task.is_right(first)),
        "seconds": time.perf_counter() - start,
    }
    return task.measures(first, matched) | {"at least": result.outcome.quality.at_least or 0} | more


def peer(folder: Path, name: str, find: Callable[[Task], table_peers.Found]) -> Measures:
    test = Task.load(folder, name)
    train = (
        Task.load(folder, name, "train") if (folder / name / "left-train.csv").exists() else test
    )
    first, score = find(train)
    cut = max(
        np.quantile(score, np.linspace(0, 1, 101)),
        key=lambda cut: train.measures(first, score >= cut)["f1"],
    )
    first, score = find(test)
    return test.measures(first, score >= cut)


def matching(folder: Path, rebuilt: Path | None, peers: dict) -> None:
    results: dict[str, list[Measures]] = {}
    for name in (*FIVE, *OTHERS):
        found = {"matcher": ours(task := Task.load(folder, name))}
        if networks := networks_without(rebuilt, name):
            found["trained without it"] = ours(task, networks)
        for system, similarities in peers.items():
            found[system] = peer(
                folder, name, lambda t, s=similarities: table_peers.best_of(s(t.left, t.right))
            )
        if peers and name in table_peers.SPLINK_COLUMNS and find_spec("splink"):
            show(
                name,
                "Splink",
                peer(folder, name, lambda t, n=name: table_peers.splink(n, t.left, t.right)),
            )
        for system, measures in found.items():
            show(name, system, measures)
            results.setdefault(system, []).extend([measures] * (name in FIVE))
    for system, every in results.items():
        show("first five", system, mean(every))


def deduplication(folder: Path, name: str, rebuilt: Path | None, peers: dict) -> None:
    things = {row["id"]: row["entity"] for row in read(folder / name / "truth.csv")}
    test = read(path := folder / name / "rows-test.csv")
    train = (
        read(path.with_name("rows-train.csv"))
        if path.with_name("rows-train.csv").exists()
        else test
    )

    def measured(rows: list, clusters: list) -> Measures:
        return pair_measures(clusters, [things[row["id"]] for row in rows])

    for networks in dict.fromkeys(("", networks_without(rebuilt, name))):
        result = dedupe([path], DedupeOptions(networks=networks))
        at_least = {"at least": result.outcome.quality.at_least}
        show(
            name,
            "trained without it" if networks else "matcher",
            measured(test, result.cluster) | at_least,
        )
    for system, similarities in peers.items():
        matrix = similarities(train, train)
        cuts = np.linspace(0.6, 0.98, 20) * matrix.max()
        cut = max(
            cuts,
            key=lambda cut: measured(train, list(connected_components(matrix >= cut)[1]))["f1"],
        )
        show(
            name,
            system,
            measured(test, list(connected_components(similarities(test, test) >= cut)[1])),
        )


def main(folder: Path, rebuilt: Path | None = None, peers: dict = PEERS) -> None:
    with muted():
        matching(folder, rebuilt, peers)
        for name in ("suppliers", "childcare"):
            deduplication(folder, name, rebuilt, peers)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:])) if len(sys.argv) in (2, 3) else sys.exit(__doc__)
