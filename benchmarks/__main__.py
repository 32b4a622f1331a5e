"""Run the product and its peers side by side: python -m benchmarks --help"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from assin_sts.evaluation.plots import BLUE, ORANGE
from assin_sts.runtime.atomic import write_json
from assin_sts.studies.result_table import ResultTable
from benchmarks.measure import Bench
from benchmarks.works import WORKS

Results = dict[str, list[dict[str, Any]]]
_AXES = {
    "scoring": ("Pairs a second", "Pearson on ASSIN 1's test split"),
    "matching": ("Left rows a second", "Share with the true partner first"),
}


def sheet(work: str, records: list[dict[str, Any]]) -> ResultTable:
    def shown(value: Any) -> str:
        return (
            value if isinstance(value, str) else f"{value:,.0f}" if value >= 100 else f"{value:.4g}"
        )

    header = list({key: None for record in records for key in record})
    return ResultTable(
        work, header, [[shown(record.get(key, "")) for key in header] for record in records]
    )


def plot(results: Results, path: Path) -> None:
    from matplotlib.figure import Figure

    works, figure = (
        [work for work in _AXES if work in results],
        Figure(figsize=(10, 3.8), layout="constrained"),
    )
    for place, work in enumerate(works, start=1):
        axes = figure.add_subplot(1, len(works), place)
        # Each system's first size.
        for record in {one["system"]: one for one in reversed(results[work])}.values():
            point, ours = (
                (record["per_second"], record["accuracy"]),
                record["system"].endswith(("fast", "scorer", "matcher")),
            )
            axes.plot(*point, "o" if ours else "s", color=BLUE if ours else ORANGE, markersize=8)
            # That point is next to the default scorer's.
            below = ours and not record["system"].startswith("large")
            axes.annotate(
                record["system"],
                point,
                (0, -16 if below else 8),
                textcoords="offset points",
                ha="center",
            )
        axes.set(
            title=work.capitalize(),
            xscale="log",
            xlabel=f"{_AXES[work][0]} (log scale)",
            ylabel=_AXES[work][1],
        )
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter("")
        axes.margins(0.25)
        axes.set_xlim(axes.get_xlim()[0] / 3, axes.get_xlim()[1] * 3)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


@click.command()
@click.argument("works", nargs=-1, type=click.Choice(list(WORKS)))
@click.option("--out", type=Path, default="runs/benchmarks", show_default=True)
@click.option(
    "--peer-python",
    default=sys.executable,
    help="A Python with sentence-transformers. [default: this one]",
)
@click.option(
    "--share", type=click.FloatRange(0, 1), default=1.0, help="Of the full sizes, for a quick try."
)
def main(works: tuple[str, ...], out: Path, peer_python: str, share: float) -> None:
    """Measure speed, accuracy and peak memory.

    With no WORKS, all of them; others keep their earlier results.
    """
    path = out / "results.json"
    results: Results = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    for work in works or WORKS:
        with TemporaryDirectory() as folder:
            results[work] = list(WORKS[work](Bench(Path(folder), peer_python, share)))
        write_json(path, results)
        click.echo(sheet(work, results[work]).text() + "\n")
    (out / "results.md").write_text(
        "\n\n".join(sheet(*item).markdown() for item in results.items()) + "\n", "utf-8"
    )
    plot(results, out / "speed.png")


if __name__ == "__main__":
    main()
