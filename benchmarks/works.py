"""Each kind of work, done by the product and by its peers.

A function gives a record for each system.
"""

import csv
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from assin_sts.corpora.datasets import load_dataset
from benchmarks.measure import Bench, Cost
from benchmarks.texts import distinct_pairs, news_pairs, read, two_tables, write

Records = Iterator[dict[str, Any]]
_PAIR = ["text_a", "text_b"]


def _scorers(bench: Bench, out: Path) -> dict[str, Callable[..., Cost]]:
    def ours(*options: object) -> Callable[..., Cost]:
        return lambda path, cold=True: bench.product(
            "score", *options, "--pairs", path, "--out", out, cold=cold
        )

    return {
        "sentence-transformers": lambda path, cold=True: bench.peer(
            "sentence_transformers", path, out
        ),
        "default scorer": ours(),
        "large scorer": ours("--model", "large"),
        "best scorer": ours("--model", "best"),
        "fast": ours("--model", "fast"),
    }


def scoring(bench: Bench) -> Records:
    """The rate leaves out the start: it is the extra pairs over the extra time, against a file of
    one pair.
    """
    out, test = bench.folder / "scores.csv", load_dataset("assin1").splits["test"]
    one = write(bench.folder / "one.csv", _PAIR, news_pairs(1))
    for system, score in _scorers(bench, out).items():
        score(one)  # so that the system's files are in the operating system's cache
        first, later = score(one).seconds, median(score(one, cold=False).seconds for _ in range(3))
        for size in map(bench.size, (len(test), 100_000) if system == "fast" else (len(test),)):
            pairs = write(bench.folder / "pairs.csv", _PAIR, news_pairs(size))
            runs = sorted(score(pairs, cold=False) for _ in range(3 if system == "fast" else 1))
            cost, scores = (
                runs[len(runs) // 2],
                [float(row["score"]) for row in read(out)][: len(test)],
            )
            pearson = np.corrcoef(scores, test.labels[: len(scores)])[0, 1]
            figures = {
                "per_second": (size - 1) / max(cost.seconds - later, 1e-3),
                "accuracy": pearson,
            }
            yield {
                "system": system,
                "size": size,
                **cost._asdict(),
                **figures,
                "first_start": first,
                "start": later,
            }


def features(bench: Bench) -> Records:
    size, results = bench.size(500), []
    pairs = write(bench.folder / "pairs.csv", _PAIR, distinct_pairs(size))
    for who, system in (("product", "assin-sts"), ("plain", "NLTK and NetworkX")):
        cost = bench.run(
            "-m",
            "benchmarks.feature_run",
            who,
            pairs,
            bench.folder / "values.npz",
            cold=who == "product",
        )
        results.append(dict(np.load(bench.folder / "values.npz")))
        figures = {"per_second": size / float(results[-1]["seconds"])}
        if who == "plain":
            figures["largest_difference"] = float(
                abs(results[0]["values"] - results[1]["values"]).max()
            )
        yield {"system": system, "size": size, **cost._asdict(), **figures}


def first_accuracy(out: Path, partners: list[int]) -> float:
    """Of the left rows up to the last one in the file, since a slow peer gets only the first."""
    with out.open(encoding="utf-8-sig", newline="") as file:
        rows = (row for row in csv.DictReader(file) if row["rank"] in ("1", ""))
        first = {int(row["left_row"]): int(row["right_row"] or -1) for row in rows}
    wanted = enumerate(partners[: max(first)], start=1)
    return float(np.mean([first.get(row) == partner for row, partner in wanted if partner]))


def _tables(bench: Bench, size: int) -> tuple[Path, Path, Path, list[int]]:
    """The left table, its first rows alone, the right table, and each left row's partner."""
    lefts, rights, partners = two_tables(size)
    tables = {"left": lefts, "some": lefts[: bench.size(2000)], "right": rights}
    left, some, right = (
        write(bench.folder / f"{name}.csv", ["text"], zip(rows)) for name, rows in tables.items()
    )
    return left, some, right, partners


def matching(bench: Bench) -> Records:
    """RapidFuzz is slow, so it gets the first of the left rows, and all the right ones."""
    size, out = bench.size(100_000), bench.folder / "matches.csv"
    left, some, right, partners = _tables(bench, size)
    systems: list[tuple[str, int, Callable[[], Cost]]] = [
        ("matcher", size, lambda: bench.product("match", left, right, "--out", out)),
        ("character TF-IDF", size, lambda: bench.peer("character_tfidf", left, right, out)),
        ("RapidFuzz", bench.size(2000), lambda: bench.peer("rapidfuzz", some, right, out)),
    ]
    for system, rows, run in systems:
        cost = run()
        figures = {"per_second": rows / cost.seconds, "accuracy": first_accuracy(out, partners)}
        yield {"system": system, "size": rows, **cost._asdict(), **figures}


def scale(bench: Bench) -> Records:
    score = _scorers(bench, bench.folder / "scores.csv")["fast"]
    for size in (bench.size(100_000), bench.size(1_000_000)):
        cost = score(write(bench.folder / "pairs.csv", _PAIR, news_pairs(size)))
        yield {"system": "fast", "size": size, **cost._asdict(), "per_second": size / cost.seconds}


WORKS = {work.__name__: work for work in (scoring, features, matching, scale)}
