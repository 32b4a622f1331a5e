"""The real matching tasks, their truth, and the measures of their README."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.texts import read

FIVE = ("companies", "medicines", "diseases", "occupations", "towns")
Row = dict[str, str]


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
        return np.array([row in partners for row, partners in zip(first.tolist(), self.partners, strict=True)])

    def measures(self, first: np.ndarray, matched: np.ndarray, counted: np.ndarray | None = None) -> dict[str, float]:
        """From each left row's first candidate, and whether that is a match."""
        counted = np.ones(len(first), dtype=bool) if counted is None else counted
        right, matched = self.is_right(first) & counted, matched & counted
        with_partner = (np.array(list(map(bool, self.partners))) & counted).sum()
        return {
            "first": right.sum() / with_partner,
            "precision": (right & matched).sum() / max(matched.sum(), 1),
            "recall": (right & matched).sum() / with_partner,
        }


def calibration_error(probability: np.ndarray, right: np.ndarray) -> float:
    """Over ten bins of equal width."""
    return float(
        np.abs(np.bincount((10 * probability).astype(int).clip(max=9), probability - right)).sum() / len(right)
    )


def pair_measures(clusters: list, things: list) -> dict[str, float]:
    """Precision and recall over pairs of rows."""

    def pairs(groups: list) -> int:
        return sum(size * (size - 1) // 2 for size in Counter(groups).values())

    both = pairs(list(zip(clusters, things, strict=True)))
    return {"precision": both / max(pairs(clusters), 1), "recall": both / pairs(things)}


def first_candidates(path: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From an output of `match`: each left row's first candidate, whether it is a match, and its probability."""
    rows = [row for row in read(path) if row["rank"] in ("1", "")]
    return (
        np.array([int(row["right_row"] or 0) - 1 for row in rows]),
        np.array([row["decision"] == "match" for row in rows]),
        np.array([float(row.get("probability", "").replace(",", ".") or 0) for row in rows]),
    )
