"""The tables of `compare`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from assin_sts.evaluation.significance import LEVEL, Measure
from assin_sts.studies.result_table import ResultTable, shown_p

Record = dict[str, Any]
_OTHER_FIGURES = {
    "spearman": "Spearman",
    "mse": "MSE",
    "accuracy": "accuracy",
    "auc": "AUC",
    "average_precision": "average precision",
    "f1": "F1",
}


def systems_table(title: str, measure: Measure, systems: Sequence[Record]) -> ResultTable:
    key, first = measure.key, _leading_columns(systems)
    others = [name for name in _OTHER_FIGURES if any(name in one for one in systems)]
    rows = [
        [
            *(one[name] for name in first),
            *(f"{one[key]:.3f}", f"{one[f'{key}_low']:.3f} to {one[f'{key}_high']:.3f}"),
            *("" if one.get(name) is None else f"{one[name]:.3f}" for name in others),
        ]
        for one in systems
    ]
    datasets = np.array([one.get("dataset", "") for one in systems])
    values = np.array([one[key] for one in systems])
    best = [int(np.where(datasets == name, values, -np.inf).argmax()) for name in set(datasets)]
    bold = [(row, column) for row in best for column in (len(first) - 1, len(first))]
    caption = (
        f"{title}. The highest {measure.title} is in bold. The interval "
        "is a bootstrap over the pairs."
    )
    header = [*first, measure.title, "95% interval", *map(_OTHER_FIGURES.__getitem__, others)]
    return ResultTable(title, header, rows, bold=bold, caption=caption)


def tests_table(title: str, measure: Measure, comparisons: Sequence[Record]) -> ResultTable:
    first = _leading_columns(comparisons)
    rows = [
        [
            *(*(one[name] for name in first), one["reference"], f"{one['gain']:+.3f}"),
            *(f"{one['gain_low']:+.3f} to {one['gain_high']:+.3f}", shown_p(one["p_holm"])),
            "yes" if one["significant"] else "no",
        ]
        for one in comparisons
    ]
    title, header = (
        f"{title}: paired tests of {measure.title}",
        ["reference", "gain", "95% interval", "p_holm"],
    )
    note = (
        "A gain is significant if p_holm, which has Holm's correction, is under "
        f"{LEVEL}. Each system is one run."
    )
    caption = (
        f"{title}. The gain is that of the system over its reference. It is "
        f"significant if p is under {LEVEL}."
    )
    return ResultTable(title, [*first, *header, "significant"], rows, [note], caption=caption)


def _leading_columns(records: Sequence[Record]) -> list[str]:
    return [name for name in ("dataset", "system") if name in records[0]]
