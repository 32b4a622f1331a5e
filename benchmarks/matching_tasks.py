"""The real matching tasks, their truth, and the measures of their README."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from assin_sts.matching.decide.links import MATCH
from assin_sts.runtime.arrays import opens_group
from assin_sts.workflows.match import MatchResult
from benchmarks.texts import read

FIVE = ("companies", "medicines", "diseases", "occupations", "towns")
OTHERS = ("invoices", "electronics", "restaurants", "addresses", "departments", "faq", "bank")
Row = dict[str, str]
Measures = dict[str, float]


def show(task: str, system: str, measures: Measures) -> None:
    print(
        f"{task:12} {system:22}",
        "  ".join(f"{name} {value:.3f}" for name, value in measures.items()),
        flush=True,
    )


def with_f1(precision: float, recall: float) -> Measures:
    return {
        "precision": precision,
        "recall": recall,
        "f1": 2 * precision * recall / max(precision + recall, 1e-9),
    }


def mean(every: list[Measures]) -> Measures:
    return {key: float(np.mean([one[key] for one in every])) for key in every[0]}


def networks_without(rebuilt: Path | None, task: str) -> str:
    """Empty for the shipped networks."""
    return str(rebuilt / task) if rebuilt and (rebuilt / task).is_dir() else ""


@dataclass(frozen=True)
class Task:
    left_path: Path
    right_path: Path
    left: list[Row]
    right: list[Row]
    partners: list[set[int]]  # each left row's right rows, from 0

    @classmethod
    def load(cls, folder: Path, name: str, split: str = "test") -> "Task":
        paths = folder / name / f"left-{split}.csv", folder / name / "right.csv"
        left, right = map(read, paths)
        place = {row["id"]: number for number, row in enumerate(right)}
        truth: dict[str, set[int]] = {}
        for link in read(folder / name / "truth.csv"):
            truth.setdefault(link["left_id"], set()).add(place[link["right_id"]])
        return cls(*paths, left, right, [truth.get(row["id"], set()) for row in left])

    def is_right(self, first: np.ndarray) -> np.ndarray:
        return np.array(
            [row in partners for row, partners in zip(first.tolist(), self.partners, strict=True)]
        )

    def measures(
        self, first: np.ndarray, matched: np.ndarray, counted: np.ndarray | None = None
    ) -> dict[str, float]:
        """From each left row's first candidate, and whether that is a match."""
        counted = np.ones(len(first), dtype=bool) if counted is None else counted
        right, matched = self.is_right(first) & counted, matched & counted
        with_partner = (np.array(list(map(bool, self.partners))) & counted).sum()
        found = (right & matched).sum()
        return {"first": right.sum() / with_partner} | with_f1(
            found / max(matched.sum(), 1), found / with_partner
        )


def calibration_error(probability: np.ndarray, right: np.ndarray) -> float:
    """Over ten bins of equal width."""
    return float(
        np.abs(np.bincount((10 * probability).astype(int).clip(max=9), probability - right)).sum()
        / len(right)
    )


def pair_measures(clusters: list, things: list) -> dict[str, float]:
    """Precision and recall over pairs of rows."""

    def pairs(groups: list) -> int:
        return sum(size * (size - 1) // 2 for size in Counter(groups).values())

    both = pairs(list(zip(clusters, things, strict=True)))
    return with_f1(both / max(pairs(clusters), 1), both / pairs(things))


def first_candidates(result: MatchResult) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each left row's first candidate, whether it is a match, and its probability."""
    links, size = result.outcome.links, len(result.outcome.tables[0].rows)
    first, probability, opens = np.full(size, -1), np.zeros(size), opens_group(links.left)
    first[links.left[opens]], probability[links.left[opens]] = (
        links.right[opens],
        links.probability[opens],
    )
    return first, links.outcomes(size) == MATCH, probability
