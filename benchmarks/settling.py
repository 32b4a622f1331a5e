"""The time and memory of `match --settle`, on generated months.

Usage: python -m benchmarks.settling
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.generated import hard_month, month
from benchmarks.matching_tasks import show
from benchmarks.measure import Bench
from benchmarks.texts import write


def main() -> None:
    months = {f"{size:,} bills": hard_month(0, payers=0, large_payer=size) for size in (200, 2000)}
    months["many payers"] = month(0, "signed", payers=19_000)
    with TemporaryDirectory() as folder:
        bench = Bench(Path(folder), sys.executable, 1)
        for name, tables in months.items():
            paths = [
                write(Path(folder, f"{n}.csv"), one.header, one.rows)
                for n, one in enumerate(tables[:2])
            ]
            cost = bench.product("match", *paths, "--settle", "--out", Path(folder, f"{name}.csv"))
            show("settle", name, {"payments": len(tables.left.rows)} | cost._asdict())


if __name__ == "__main__":
    main()
