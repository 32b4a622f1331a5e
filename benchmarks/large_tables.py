"""Large tables of real names: each right row is a supplier and a town, and its left row has lost
one letter.

Usage: python -m benchmarks.large_tables TASKS_FOLDER [ROWS]

It runs `match` beside Splink, and `dedupe` on half the rows of both tables. With up to 100,000
rows, it also runs character TF-IDF, and gives the median of five rounds in which they take turns.
"""

import random
import sys
from bisect import insort
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.matching_tasks import pair_measures, show
from benchmarks.measure import Bench, Cost
from benchmarks.texts import read, write
from benchmarks.works import first_accuracy


def tables(tasks: Path, size: int) -> tuple[list[str], list[str], list[int]]:
    """Left rows, right rows, and each left row's partner from 1."""
    suppliers = sorted(
        {list(row.values())[1] for row in read(tasks / "suppliers" / "rows-train.csv")}
    )
    towns, draw = (
        sorted({row["nome"] for row in read(tasks / "towns" / "right.csv")}),
        random.Random(0),
    )
    drawn = draw.sample(range(len(suppliers) * len(towns)), size)
    rights = [f"{suppliers[n // len(towns)]} {towns[n % len(towns)]}" for n in drawn]
    partners, lefts = draw.sample(range(size), size), []
    for text in map(rights.__getitem__, partners):
        place = draw.choice([n for n, letter in enumerate(text) if letter.isalpha()])
        lefts.append(text[:place] + text[place + 1 :])
    return lefts, rights, [row + 1 for row in partners]


def main(tasks: Path, size: int = 50_000) -> None:
    lefts, rights, partners = tables(tasks, size)
    half = range(size // 2)
    mixed = [*(lefts[row] for row in half), *(rights[partners[row] - 1] for row in half)]
    with TemporaryDirectory() as folder:
        bench, out = Bench(Path(folder), sys.executable, 1), Path(folder, "out.csv")
        left, right, both = (
            write(Path(folder, f"{number}.csv"), ["text"], zip(rows))
            for number, rows in enumerate((lefts, rights, mixed))
        )
        systems = {"match": partial(bench.product, "match", left, right, "--out", out)}
        if is_small := size <= 100_000:
            systems["TF-IDF"] = partial(bench.peer, "character_tfidf", left, right, out)
        if find_spec("splink"):
            systems["Splink"] = partial(bench.peer, "splink", left, right, out)
        costs: dict[str, list[Cost]] = {system: [] for system in systems}
        for is_last in [False] * 4 * is_small + [True]:
            for system, run in systems.items():
                insort(runs := costs[system], run())
                if is_last:
                    first = {"% first": 100 * first_accuracy(out, partners)}
                    show(f"{size:,}", system, runs[len(runs) // 2]._asdict() | first)
                out.unlink()  # or the next run would first search it for labels
        cost = bench.product("dedupe", both, "--out", out)
        clusters = [row["cluster"] for row in read(out)]
        show(f"{size:,}", "dedupe", cost._asdict() | pair_measures(clusters, [*half, *half]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:])) if len(sys.argv) in (2, 3) else sys.exit(
        __doc__
    )
