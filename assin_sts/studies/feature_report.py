"""What each feature column is worth, what it repeats, whether it holds on new text, and what it
costs.
"""

import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from assin_sts import __version__
from assin_sts.corpora.classes import strength
from assin_sts.corpora.datasets import Dataset
from assin_sts.corpora.splits import training_and_validation
from assin_sts.embeddings.sources import open_provider
from assin_sts.evaluation.plots import BLUE, ORANGE, new_axes
from assin_sts.evaluation.significance import Gain, Resampled, correlations, measure_for
from assin_sts.features.build import fit_and_compute
from assin_sts.features.feature_set import FeatureSet, compute
from assin_sts.studies.report import write_report
from assin_sts.studies.result_table import ResultTable
from assin_sts.tables import Table
from assin_sts.text.pairs import Pairs

_SHUFFLES = 5
_TIMED_PAIRS = 200
_GROUP_NOTE = (
    "importance: the Pearson that is lost when all the group's columns are shuffled together. The "
    "interval is a bootstrap over the validation pairs and the shuffles."
)
_NOTES = [
    "correlation: Pearson with the label, on the training pairs.",
    "importance: the Pearson that boosted trees on all columns lose on the "
    "validation pairs if this one is shuffled.",
    "overlap: the highest absolute correlation with another column, which is named.",
    "shift: the test mean minus the training mean, in standard deviations. No test label is read.",
    "cost_ms: milliseconds for 1,000 pairs, for the column's whole group.",
]


class ColumnReport(NamedTuple):
    column: str
    group: str
    correlation: float
    importance: float
    overlap: float
    overlaps_with: str
    shift: float
    cost_ms: float


class GroupReport(NamedTuple):
    group: str
    importance: float
    importance_low: float
    importance_high: float
    cost_ms: float


class FeatureReport(NamedTuple):
    title: str
    groups: list[GroupReport]
    columns: list[ColumnReport]
    overlaps: np.ndarray  # the correlation of each two columns

    def tables(self) -> list[ResultTable]:
        rows = [
            [name, f"{value:+.4f}", f"{low:+.4f} to {high:+.4f}", f"{cost:,.0f}"]
            for name, value, low, high, cost in self.groups
        ]
        header = ["group", "importance", "95% interval", "cost_ms"]
        return [
            ResultTable(f"{self.title}, by group", header, rows, [_GROUP_NOTE]),
            self._by_column(),
        ]

    def _by_column(self) -> ResultTable:
        rows = [
            [
                c.column,
                c.group,
                f"{c.correlation:+.3f}",
                f"{c.importance:+.4f}",
                f"{c.overlap:.2f}",
                c.overlaps_with,
            ]
            for c in self.columns
        ]
        rows = [
            [*row, f"{c.shift:+.2f}", f"{c.cost_ms:,.0f}"]
            for row, c in zip(rows, self.columns, strict=True)
        ]
        best = int(np.argmax([column.importance for column in self.columns]))
        return ResultTable(
            self.title, list(ColumnReport._fields), rows, _NOTES, self.title, [(best, 0), (best, 3)]
        )

    def write(self, folder: Path) -> None:
        figures = {"Columns": _bars(self.columns), "Overlap": _overlap_map(self)}
        values = Table(list(ColumnReport._fields), [list(column) for column in self.columns])
        write_report(folder, self.title, values, self.tables(), f"assin-sts:{__version__}", figures)


def report_features(
    dataset: Dataset,
    groups: tuple[str, ...],
    embeddings: str | None,
    encoder: str | None,
    seed: int,
) -> FeatureReport:
    """The groups are fitted as `train` fits them.

    With no test split, the shift is that of the validation pairs.
    """
    train, validation = training_and_validation(
        dataset.name, dataset.splits, seed, directed=bool(dataset.classes)
    )
    test = dataset.splits["test"] if len(dataset.splits["test"]) else validation
    features = FeatureSet(groups, open_provider(embeddings, encoder, texts=train.texts, seed=seed))
    features.gather()
    values = fit_and_compute(features, train, Pairs.joined([validation, test]))
    seen, held_out, new = np.split(values, np.cumsum([len(train), len(validation)]))
    labels = [_numeric_labels(dataset, pairs) for pairs in (train, validation)]

    overlaps = np.array([correlations(seen.T, column) for column in seen.T])
    others = abs(overlaps) - 2 * np.eye(len(overlaps))
    spread = np.sqrt((seen.var(axis=0) + new.var(axis=0)) / 2)
    costs = {group.name: _cost(group, test) for group in features.groups}
    owners = [str(group.name) for group in features.groups for _ in group.columns]
    shuffled = [*(np.array(owners) == name for name in costs), *np.eye(len(owners), dtype=bool)]
    losses = _importances(seen, labels[0], held_out, labels[1], shuffled, seed)
    by_group = [
        GroupReport(str(name), loss.gain, loss.low, loss.high, cost)
        for (name, cost), loss in zip(costs.items(), losses, strict=False)
    ]
    figures = zip(
        features.columns,
        owners,
        correlations(seen.T, labels[0]).tolist(),
        [loss.gain for loss in losses[len(costs) :]],
        others.max(axis=1).clip(0).tolist(),
        [features.columns[place] if len(others) > 1 else "" for place in others.argmax(axis=1)],
        ((new.mean(axis=0) - seen.mean(axis=0)) / np.maximum(spread, 1e-9)).tolist(),
        [costs[owner] for owner in owners],
        strict=True,
    )
    title = f"Features on {dataset.name}{' entailment' if dataset.classes else ''}"
    return FeatureReport(title, by_group, list(map(ColumnReport._make, figures)), overlaps)


def _numeric_labels(dataset: Dataset, pairs: Pairs) -> np.ndarray:
    """For entailment, 1 if the second text follows from the first."""
    if not dataset.classes:
        return pairs.labels
    follows = np.array(
        [bool(strength(name)) or name == dataset.classes[-1] for name in dataset.classes],
        dtype=float,
    )
    return np.asarray(follows[pairs.labels.astype(int)])


def _importances(
    x: np.ndarray,
    y: np.ndarray,
    held_x: np.ndarray,
    held_y: np.ndarray,
    shuffled: list[np.ndarray],
    seed: int,
) -> list[Gain]:
    """Each of `shuffled` marks some columns, whose rows are shuffled together."""
    from sklearn.ensemble import HistGradientBoostingRegressor

    trees = HistGradientBoostingRegressor(
        max_depth=4, min_samples_leaf=min(20, max(len(y) // 10, 1)), random_state=seed
    ).fit(x, y)
    random = np.random.default_rng(seed)
    orders = [random.permutation(len(held_x)) for _ in range(_SHUFFLES)]
    predicted = [
        [trees.predict(np.where(columns, held_x[order], held_x)) for order in orders]
        for columns in [np.zeros(x.shape[1], dtype=bool), *shuffled]
    ]
    resampled = Resampled(np.array(predicted), held_y, measure_for(()))
    return resampled.gains([(0, number + 1) for number in range(len(shuffled))])


def _cost(group: Any, pairs: Pairs) -> float:
    """Each text gets another ending, so that no cache knows it.

    Resources are loaded before the clock starts.
    """
    sample = list(pairs)[:_TIMED_PAIRS]
    compute(group, pairs.take(slice(1)))
    fresh, started = (
        Pairs.of([f"{a} ." for a, _ in sample], [f"{b} ." for _, b in sample]),
        time.perf_counter(),
    )
    compute(group, fresh)
    return 1e6 * (time.perf_counter() - started) / len(fresh)


def _bars(columns: list[ColumnReport]) -> Any:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 1.2 + 0.26 * len(columns)), layout="constrained")
    titles = {
        "correlation": "Correlation",
        "importance": "Importance",
        "shift": "Shift",
        "cost_ms": "ms for 1,000 pairs",
    }
    for axes, (key, title) in zip(
        figure.subplots(1, len(titles), sharey=True), titles.items(), strict=True
    ):
        values = [getattr(column, key) for column in columns]
        axes.barh(
            [c.column for c in columns],
            values,
            color=[BLUE if value >= 0 else ORANGE for value in values],
        )
        axes.axvline(0, color="black", linewidth=0.6)
        axes.set_title(title, fontsize=10)
        axes.set_ylim(len(columns) - 0.4, -0.6)
        axes.locator_params(axis="x", nbins=4)
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def _overlap_map(report: FeatureReport) -> Any:
    names = [column.column for column in report.columns]
    axes = new_axes((4 + 0.22 * len(names), 3 + 0.22 * len(names)))
    axes.figure.colorbar(
        axes.imshow(report.overlaps, cmap="RdBu", vmin=-1, vmax=1), label="Correlation", shrink=0.8
    )
    axes.set_xticks(range(len(names)), names, rotation=90)
    axes.set_yticks(range(len(names)), names)
    return axes.figure
