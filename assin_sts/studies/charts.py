"""An ablation's three plots."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from assin_sts.evaluation.plots import BLUE, ORANGE, new_axes
from assin_sts.studies.ablation import CellResult


def heat_map(cells: Sequence[CellResult], groups: Sequence[str]) -> Any:
    """Each group on the diagonal and each pair below it; or a row for each cell, if they make no such triangle."""
    places = {(groups.index(c.groups[-1]), groups.index(c.groups[0])): c for c in cells if len(c.groups) in (1, 2)}
    rows, columns = list(groups), list(groups)
    if len(places) < len(groups) * (len(groups) + 1) / 2:
        places, rows, columns = {(i, 0): c for i, c in enumerate(cells[1:])}, [c.name for c in cells[1:]], [""]
    basic, gains = cells[0].estimate.pearson, np.full((len(rows), len(columns)), np.nan)
    for place, cell in places.items():
        gains[place] = cell.estimate.pearson - basic
    axes, reach = new_axes((max(6.4, 2 + 0.85 * len(columns)), max(3, 1.6 + 0.55 * len(rows)))), np.nanmax(abs(gains))
    image = axes.imshow(gains, cmap="RdBu", vmin=-reach - 1e-6, vmax=reach + 1e-6, aspect="auto")
    for (row, column), cell in places.items():
        colour = "white" if abs(gains[row, column]) > 0.6 * reach else "black"
        label = f"{cell.estimate.pearson:.3f}{'*' if cell.estimate.significant else ''}"
        axes.text(column, row, label, ha="center", va="center", color=colour)
    axes.set_xticks(range(len(columns)), columns, rotation=30, ha="right")
    axes.set_yticks(range(len(rows)), rows)
    axes.set_title("Test Pearson; * differs significantly from its reference", fontsize=10)
    axes.figure.colorbar(image, label=f"Gain over basic ({basic:.3f})")
    return axes.figure


def against_gold(cell: CellResult, gold: np.ndarray, scale: tuple[float, float]) -> Any:
    axes = new_axes((6.4, 4.4))
    axes.scatter(gold, cell.runs[0]["test"], s=12, color=BLUE, alpha=min(1, 20 / len(gold) ** 0.6), linewidths=0)
    axes.plot(scale, scale, color="grey", linestyle=":")
    axes.set(xlabel="Gold label", ylabel="Predicted")
    axes.set_title(f"{cell.name}, first seed, {len(gold):,} test pairs", fontsize=10)
    return axes.figure


def learning_curves(cells: Sequence[CellResult]) -> Any:
    """Plot at most two cells, with a line for each seed."""
    axes = new_axes((6.4, 4))
    for cell, colour in zip(cells, (ORANGE, BLUE), strict=False):
        for key, name, style in (("loss", "training", ":"), ("validation_loss", "validation", ".-")):
            for run in cell.runs:
                points = [[epoch[column] for epoch in run["history"]] for column in ("epoch", key)]
                label = f"{cell.name}, {name}" if run is cell.runs[0] else None
                axes.plot(*points, style, color=colour, linewidth=1, label=label)
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.set(xlabel="Epoch", ylabel="MSE, with labels from 0 to 1")
    axes.legend(frameon=False)
    return axes.figure
