"""An ablation's plots."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from assin_sts.corpora.datasets import Dataset
from assin_sts.evaluation.plots import BLUE, ORANGE, new_axes
from assin_sts.studies.ablation import CellResult


def gain_intervals(cells: Sequence[CellResult], measure: str) -> Any:
    """Each cell's gain over its reference. `basic` is left out: its loss would dwarf the rest."""
    tested = [cell for cell in cells if cell.gain]
    tested = [cell for cell in tested if cell.groups] or tested
    references = {cell.reference for cell in tested}
    axes = new_axes((7, 1.4 + 0.32 * len(tested)))
    for row, cell in enumerate(tested):
        assert cell.gain
        colour = "grey" if not cell.is_significant else BLUE if cell.gain.gain > 0 else ORANGE
        axes.plot([cell.gain.low, cell.gain.high], [row, row], color=colour)
        axes.plot(cell.gain.gain, row, "o", color=colour)
    names = [cell.label + f", over {cell.reference}" * (len(references) > 1) for cell in tested]
    axes.set_yticks(range(len(tested)), names)
    axes.set_ylim(len(tested) - 0.5, -0.5)
    axes.axvline(0, color="black", linewidth=0.6)
    over = [f" over {cell.label}" for cell in cells if {cell.name} == references]
    axes.set_xlabel(f"Gain in test {measure}{''.join(over)}")
    axes.set_title("95% intervals; grey is not significant", fontsize=10)
    return axes.figure


def heat_map(cells: Sequence[CellResult], groups: Sequence[str], measure: str) -> Any:
    """Each group on the diagonal and each pair below it; or a row for each cell, if they make no
    such triangle.
    """
    small = [c for c in cells if len(c.groups) in (1, 2) and set(c.groups) <= set(groups)]
    places = {(groups.index(c.groups[-1]), groups.index(c.groups[0])): c for c in small}
    rows, columns = list(groups), list(groups)
    if len(places) < max(len(groups) * (len(groups) + 1) / 2, len(cells) - 2):
        places, rows, columns = (
            {(i, 0): c for i, c in enumerate(cells[1:])},
            [c.label for c in cells[1:]],
            [""],
        )
    baseline = next(cell for cell in cells if not cell.gain)
    basic, gains = baseline.estimate.value, np.full((len(rows), len(columns)), np.nan)
    for place, cell in places.items():
        gains[place] = cell.estimate.value - basic
    axes, reach = (
        new_axes((max(6.4, 2 + 0.85 * len(columns)), max(3, 1.6 + 0.55 * len(rows)))),
        np.nanmax(abs(gains)),
    )
    image = axes.imshow(gains, cmap="RdBu", vmin=-reach - 1e-6, vmax=reach + 1e-6, aspect="auto")
    for (row, column), cell in places.items():
        colour = "white" if abs(gains[row, column]) > 0.6 * reach else "black"
        label = f"{cell.estimate.value:.3f}{'*' if cell.is_significant else ''}"
        axes.text(column, row, label, ha="center", va="center", color=colour)
    axes.set_xticks(range(len(columns)), columns, rotation=30, ha="right")
    axes.set_yticks(range(len(rows)), rows)
    axes.set_title(f"Test {measure}; * differs significantly from its reference", fontsize=10)
    axes.figure.colorbar(image, label=f"Gain over {baseline.label} ({basic:.3f})")
    return axes.figure


def against_gold(cell: CellResult, dataset: Dataset) -> Any:
    axes, gold, scale = new_axes((6.4, 4.4)), dataset.splits["test"].labels, dataset.scale
    axes.scatter(
        gold,
        cell.runs[0]["test"],
        s=12,
        color=BLUE,
        alpha=min(1, 20 / len(gold) ** 0.6),
        linewidths=0,
    )
    axes.plot(scale, scale, color="grey", linestyle=":")
    axes.set(xlabel="Gold label", ylabel="Predicted")
    axes.set_title(f"{cell.label}, first seed, {len(gold):,} test pairs", fontsize=10)
    return axes.figure


def confusion(cell: CellResult, dataset: Dataset) -> Any:
    axes, gold, size = (
        new_axes((5, 4.2)),
        dataset.splits["test"].labels.astype(int),
        len(dataset.classes),
    )
    counts = np.bincount(
        gold * size + np.array(cell.runs[0]["test"], int), minlength=size**2
    ).reshape(size, size)
    axes.imshow(counts, cmap="Blues", vmin=0)
    for (row, column), number in np.ndenumerate(counts):
        axes.text(
            column,
            row,
            f"{number:,}",
            ha="center",
            va="center",
            color="white" if 2 * number > counts.max() else "black",
        )
    axes.set_xticks(range(size), dataset.classes)
    axes.set_yticks(range(size), dataset.classes)
    axes.set(xlabel="Predicted", ylabel="Gold label")
    axes.set_title(f"{cell.label}, first seed, {len(gold):,} test pairs", fontsize=10)
    return axes.figure


def learning_curves(cells: Sequence[CellResult], dataset: Dataset) -> Any:
    """Plot at most two cells, with a line for each seed."""
    axes = new_axes((6.4, 4))
    for cell, colour in zip(cells, (ORANGE, BLUE), strict=False):
        for key, name, style in (
            ("loss", "training", ":"),
            ("validation_loss", "validation", ".-"),
        ):
            for run in cell.runs:
                points = [[epoch[column] for epoch in run["history"]] for column in ("epoch", key)]
                label = f"{cell.label}, {name}" if run is cell.runs[0] else None
                axes.plot(*points, style, color=colour, linewidth=1, label=label)
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.set(
        xlabel="Epoch",
        ylabel="Cross-entropy" if dataset.classes else "MSE, with labels from 0 to 1",
    )
    axes.figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return axes.figure
