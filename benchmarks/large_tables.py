"""Large tables of real names: each right row is a supplier and a town, and its left row has lost
one letter.

Usage: python -m benchmarks.large_tables TASKS_FOLDER [ROWS]

It runs the matcher in one process, and on one and on two Dask workers. With up to 100,000 rows, it
also runs character TF-IDF, and gives the median of five rounds in which the systems take turns.
"""

import random
import sys
from bisect import insort
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from assin_sts.resources.home import sha256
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
    *sides, partners = tables(tasks, size)
    with TemporaryDirectory() as folder:
        bench, out = Bench(Path(folder), sys.executable, 1), Path(folder, "matches.csv")
        left, right = (
            write(Path(folder, f"{n}.csv"), ["text"], zip(rows)) for n, rows in enumerate(sides)
        )
        match = partial(bench.product, "match", left, right, "--out", out)
        systems = {"matcher": match} | {
            f"matcher on local:{n}": partial(match, "--scheduler", f"local:{n}") for n in (1, 2)
        }
        if is_small := size <= 100_000:
            systems["TF-IDF"] = partial(bench.peer, "character_tfidf", left, right, out)
        costs: dict[str, list[Cost]] = {system: [] for system in systems}
        for last in [False] * 4 * is_small + [True]:
            for system, run in systems.items():
                insort(runs := costs[system], run())
                if last:
                    seconds, megabytes = runs[len(runs) // 2]
                    cost = (
                        f"{seconds:.1f} s ({runs[0].seconds:.1f} to "
                        f"{runs[-1].seconds:.1f}), {megabytes:,.0f} MB"
                    )
                    print(
                        f"{system:20} {cost}, first "
                        f"{first_accuracy(out, partners):.2%}, output {sha256(out)[:8]}"
                    )
                out.unlink()  # or the next run would first search it for labels


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:])) if len(sys.argv) in (2, 3) else sys.exit(
        __doc__
    )
