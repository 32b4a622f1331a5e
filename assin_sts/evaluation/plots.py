"""A threshold model's two plots."""

from pathlib import Path
from typing import Any

import numpy as np

from assin_sts.evaluation import metrics
from assin_sts.runtime.atomic import staged

FORMATS = (".png", ".svg", ".pdf")
BLUE, ORANGE = "#0072b2", "#d55e00"


def new_axes(size: tuple[float, float]) -> Any:
    from matplotlib.figure import Figure

    axes = Figure(figsize=size, layout="constrained").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _save(axes: Any, path: Path) -> None:
    with staged(path) as draft:
        axes.figure.savefig(draft, dpi=130)


def plot_distances(
    distances: np.ndarray, similar: np.ndarray, threshold: float, path: Path
) -> None:
    axes, edges = new_axes((6.4, 4)), np.linspace(0, 1, 51)
    for name, rows, colour in (("similar", similar, BLUE), ("dissimilar", ~similar, ORANGE)):
        axes.hist(distances[rows], edges, color=colour, alpha=0.6, label=f"{name} ({rows.sum():,})")
    axes.axvline(threshold, color="black", linestyle="--", label=f"threshold {threshold:.3f}")
    # Most pairs sit at the two ends, and a linear axis would hide where the classes cross.
    axes.set(xlabel="Distance", ylabel="Training pairs (log scale)", yscale="log", xlim=(0, 1))
    axes.figure.legend(loc="outside upper center", ncols=3, frameon=False)
    _save(axes, path)


def plot_reliability(
    probabilities: np.ndarray, similar: np.ndarray, title: str, path: Path
) -> None:
    axes, bins = new_axes((4.8, 4.8)), metrics.reliability(probabilities, similar)
    axes.plot([0, 1], [0, 1], color="grey", linestyle=":", label="perfect calibration")
    axes.plot(
        bins[:, 0],
        bins[:, 1],
        "o-",
        color=BLUE,
        label="model, with each bin's pairs",
        clip_on=False,
    )
    for stated, observed, size in bins:
        axes.annotate(
            f"{size:,.0f}", (stated, observed), (5, -10), textcoords="offset points", fontsize=8
        )
    error = metrics.calibration_error(probabilities, similar)
    axes.set(
        xlabel="Stated probability",
        ylabel="Share that is similar",
        xlim=(0, 1.05),
        ylim=(-0.05, 1.02),
    )
    axes.set_title(f"{title}: calibration error {error:.3f}", fontsize=10)
    axes.legend(frameon=False, loc="upper left")
    _save(axes, path)
