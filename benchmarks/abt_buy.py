"""Abt-Buy: turn Ditto's three files into one labelled table of product names, for `train --mode
threshold`.

Usage: python benchmarks/abt_buy.py DITTO_FOLDER OUT.csv
"""

import re
import sys
from pathlib import Path

from assin_sts.tables import Cell, Table, write_table


def name_of(record: str) -> str:
    return re.split(r"COL \w+ VAL", record)[1].strip()


def main(folder: Path, out: Path) -> None:
    rows: list[list[Cell]] = []
    for split in ("train", "valid", "test"):
        for line in (folder / f"{split}.txt").read_text(encoding="utf-8").splitlines():
            left, right, label = line.split("\t")
            rows.append([name_of(left), name_of(right), label, split])
    write_table(Table(["text_a", "text_b", "label", "split"], rows), out)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:])) if len(sys.argv) == 3 else sys.exit(__doc__)
