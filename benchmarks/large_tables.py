"""Large tables of real names: each right row is a supplier and a town, and its left row has lost one letter.

Usage: python -m benchmarks.large_tables TASKS_FOLDER [ROWS]

With up to 100,000 rows, it also runs character TF-IDF, and the matcher on one and on two Dask workers.
"""

import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from assin_sts.resources.home import sha256
from benchmarks.measure import Bench, Cost
from benchmarks.texts import read, write
from benchmarks.works import first_accuracy


def tables(tasks: Path, size: int) -> tuple[list[str], list[str], list[int]]:
    """Left rows, right rows, and each left row's partner from 1."""
    suppliers = sorted({list(row.values())[1] for row in read(tasks / "suppliers" / "rows-train.csv")})
    towns, draw = sorted({row["nome"] for row in read(tasks / "towns" / "right.csv")}), random.Random(0)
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
        left, right = (write(Path(folder, f"{n}.csv"), ["text"], zip(rows)) for n, rows in enumerate(sides))

        def show(system: str, cost: Cost) -> None:
            figures = f"{cost.seconds:.1f} s, {cost.megabytes:,.0f} MB, first {first_accuracy(out, partners):.2%}"
            print(f"{system:22} {figures}, output {sha256(out)[:8]}", flush=True)
            out.unlink()  # or the next run would first search it for labels

        show("matcher", bench.product("match", left, right, "--out", out))
        if size <= 100_000:
            show("TF-IDF", bench.peer("character_tfidf", left, right, out))
            for scheduler in ("local:1", "local:2"):
                show(
                    f"matcher on {scheduler}",
                    bench.product("match", left, right, "--out", out, "--scheduler", scheduler),
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:])) if len(sys.argv) in (2, 3) else sys.exit(__doc__)
