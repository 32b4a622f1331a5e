"""Where one or two systems go wrong: by slice, pair by pair, and in a behavioural test."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from assin_sts.corpora.datasets import Dataset
from assin_sts.evaluation.metrics import pearson
from assin_sts.evaluation.plots import BLUE, ORANGE, new_axes
from assin_sts.evaluation.significance import Measure, Resampled
from assin_sts.matching.labels.quality import Share
from assin_sts.studies.comparison_tables import Record
from assin_sts.studies.result_table import ResultTable
from assin_sts.studies.slices import Slices
from assin_sts.tables import Cell, Table
from assin_sts.text.normalisation import fold
from assin_sts.text.pairs import Pairs

_CHANGE = 0.05  # of the scale: an error that moves less is neither mended nor broken
_MEAN = Measure("error", "error", lambda errors, _: errors.mean(axis=-1))


class Diagnosis(NamedTuple):
    title: str
    figure: str  # the key of each system's main figure
    slices: list[Record]
    notes: list[str]
    pairs: Table

    def table(self) -> ResultTable:
        def shown(record: Record, key: str, form: str) -> list[str]:
            ends = (format(record[f"{key}_{end}"], form) for end in ("low", "high"))
            return [format(record[key], form), " to ".join(ends)]

        header, rows = ["slice", "pairs"], []
        legend = []
        for number, name in enumerate(self.slices[0]["systems"], start=1):
            header += [f"{self.figure} {number}", "95% interval"]
            legend.append(f"System {number} is {name}.")
        for one in self.slices:
            rows.append([one["name"], f"{one['pairs']:,}"])
            for figures in one["systems"].values():
                rows[-1] += shown(figures, self.figure, ".3f")
            if "gain" in one:
                rows[-1] += [
                    *shown(one, "gain", "+.3f"),
                    f"{one['mended']:,}",
                    f"{one['broken']:,}",
                ]
        header += ["gain", "95% interval", "mended", "broken"] * ("gain" in self.slices[0])
        return ResultTable(self.title, header, rows, [" ".join(legend), *self.notes])

    def chart(self) -> Any:
        axes, names = (
            new_axes((7.5, 1.4 + 0.34 * len(self.slices))),
            list(self.slices[0]["systems"]),
        )
        for place, name in enumerate(names):
            rows = np.arange(len(self.slices)) + 0.5 * ((place + 0.5) / len(names) - 0.5)
            value, low, high = (
                [one["systems"][name][self.figure + end] for one in self.slices]
                for end in ("", "_low", "_high")
            )
            colour = (ORANGE, BLUE)[place] if len(names) <= 2 else f"C{place}"
            axes.hlines(rows, low, high, color=colour)
            axes.plot(value, rows, "o", color=colour, markersize=4, label=name[:60])
        labels = [one["name"][:40] for one in self.slices]
        axes.set_yticks(range(len(labels)), labels, parse_math=False)
        axes.set(ylim=(len(labels) - 0.5, -0.5), xlabel=f"{self.figure}, with its 95% interval")
        axes.figure.legend(loc="outside upper center", ncols=2, frameon=False)
        return axes.figure


def diagnose_pairs(
    title: str,
    dataset: Dataset,
    pairs: Pairs,
    predicted: Mapping[str, np.ndarray],
    slices: Slices,
    features: Mapping[str, Sequence[float]],
) -> Diagnosis:
    values, classes = np.array(list(predicted.values())), dataset.classes
    errors = (values != pairs.labels) * 1.0 if classes else abs(values - pairs.labels)
    gains, least = errors[0] - errors[-1], _CHANGE * np.ptp(dataset.scale)
    changes = np.select([gains >= least, gains <= -least], ["mended", "broken"], "")

    def measured(name: str, rows: np.ndarray) -> Record:
        resampled = Resampled(errors[:, None, rows], pairs.labels[rows], _MEAN)
        record: Record = {"name": name, "pairs": int(rows.sum()), "systems": {}}
        for system, own, found in zip(
            predicted, values[:, rows], resampled.estimates(), strict=True
        ):
            figures: Record = {
                "error": found.value,
                "error_low": found.low,
                "error_high": found.high,
            }
            if not classes:
                figures["bias"] = float(np.mean(own - pairs.labels[rows]))
                figures["pearson"] = pearson(own, pairs.labels[rows])
            record["systems"][system] = figures
        if len(predicted) == 2:
            (gain,) = resampled.gains([(0, 1)])
            record |= {"gain": gain.gain, "gain_low": gain.low, "gain_high": gain.high}
            record |= {
                change: int((changes[rows] == change).sum()) for change in ("mended", "broken")
            }
        return record

    def shown(labels: np.ndarray) -> list[Cell]:
        return [classes[int(label)] if classes else round(float(label), 3) for label in labels]

    kinds = {name: rows for name, rows in slices.items() if name != "all"}
    columns: list[tuple[str, Sequence[Cell]]] = [
        ("change", changes.tolist())
        if len(predicted) == 2
        else ("error", errors[0].round(3).tolist()),
        ("text_a", [a for a, _ in pairs]),
        ("text_b", [b for _, b in pairs]),
        ("label", shown(pairs.labels)),
        *zip(predicted, map(shown, values), strict=True),
        (
            "slices",
            ["; ".join(name for name in kinds if kinds[name][row]) for row in range(len(pairs))],
        ),
        ("id", pairs.ids),
        *features.items(),
    ]
    weight = abs(gains) * (changes != "") if len(predicted) == 2 else errors[0]
    order = [row for row in np.argsort(-weight, kind="stable") if weight[row]]
    listed = Table(
        [name for name, _ in columns], [[cells[row] for _, cells in columns] for row in order]
    )
    notes = [
        "error: the share of pairs in the wrong class."
        if classes
        else "error: the mean absolute error.",
        "An interval is a bootstrap over the slice's pairs. It is not corrected for many slices.",
    ]
    if len(predicted) == 2:
        size = "" if classes else f" by {least:g} or more"
        notes.append(
            "gain: the first system's error minus the second's. The second system mends a pair if "
            f"it lowers its error{size}, and breaks it if it raises it{size}."
        )
    records = [measured(name, rows) for name, rows in slices.items() if rows.any()]
    return Diagnosis(title, "error", records, notes, listed)


def diagnose_triples(
    title: str, triples: Table, scores: Mapping[str, tuple[np.ndarray, np.ndarray]]
) -> Diagnosis:
    """`triples` has the columns kind, anchor, closer and farther. `scores` has each system's scores
    of the closer and of the farther texts.
    """
    is_right = {name: closer > farther for name, (closer, farther) in scores.items()}
    spellings: dict[str, str] = {}  # kinds that differ in capitals or accents are one kind
    kinds = np.array([spellings.setdefault(fold(kind), kind) for kind in triples.cells(0)])
    slices = {"all": kinds == kinds} | {kind: kinds == kind for kind in spellings.values() if kind}

    def figures(right: np.ndarray) -> Record:
        share, low, high = Share.of(right.mean(), len(right))
        return {"right": int(right.sum()), "share": share, "share_low": low, "share_high": high}

    records = [
        {
            "name": kind,
            "pairs": int(rows.sum()),
            "systems": {name: figures(own[rows]) for name, own in is_right.items()},
        }
        for kind, rows in slices.items()
    ]
    header = [
        "wrong",
        *triples.header,
        *(f"{name}: {side}" for name in scores for side in ("closer", "farther")),
    ]
    rows: list[list[Cell]] = [
        [
            ", ".join(wrong),
            *cells,
            *(round(float(side[row]), 3) for both in scores.values() for side in both),
        ]
        for row, cells in enumerate(triples.rows)
        if (wrong := [name for name in scores if not is_right[name][row]])
    ]
    note = (
        "share: the triples in which the closer text gets the higher score, with Wilson's interval."
    )
    return Diagnosis(title, "share", records, [note], Table(header, rows))
