"""Each family of `classic`, alone and left out, under boosted trees; and its pairs a second.

Usage: python -m benchmarks.families NEW_FOLDER
"""

import sys
import time
from pathlib import Path

import assin_sts
from assin_sts.corpora.datasets import load_dataset
from assin_sts.embeddings.sources import open_provider
from assin_sts.features.feature_set import FeatureSet, compute
from assin_sts.features.registry import CLASSIC, FAMILIES, PAPER, RECORDS

GROUPS = {"paper": PAPER, "records": RECORDS, **{name: (name,) for name in FAMILIES}}
GROUPS["further groups"] = tuple(
    name for name in CLASSIC if name not in (*PAPER, *RECORDS, *FAMILIES)
)
_TIMED_PAIRS = 4000


def seconds_by_group() -> dict[str, float]:
    """For ASSIN 1's test pairs, which are news. No group has read them before.

    Groups share the tokens of a text, so the first group that needs them pays for them.
    """
    splits = load_dataset("assin1").splits
    train, timed = splits["train"].take(slice(1000)), splits["test"].take(slice(_TIMED_PAIRS))
    groups, seconds = FeatureSet(CLASSIC, open_provider(None, texts=train.texts)).groups, {}
    for group in groups:
        group.fit(train.texts)
        compute(group, train.take(slice(50)))
        started = time.perf_counter()
        compute(group, timed)
        seconds[group.name] = time.perf_counter() - started
    return seconds


def main(folder: Path) -> None:
    seconds = seconds_by_group()
    without = {
        name: [group for group in CLASSIC if group not in own] for name, own in GROUPS.items()
    }
    cells = [*map(list, GROUPS.values()), *without.values()]
    pearson = {}
    for corpus in ("assin2", "assin1"):
        found = assin_sts.ablate(
            corpus, folder / corpus, arch="trees", cells=cells, reference="all", seeds=1
        )
        pearson[corpus] = {
            frozenset(str(row.groups).split("+")): row.pearson for row in found.itertuples()
        }
    rows = {name: (own, without[name]) for name, own in GROUPS.items()}
    rows |= {"classic": (CLASSIC, ()), "classic without syntax": (without["syntax"], ())}
    for name, (own, rest) in rows.items():
        figures = [
            f"{values[frozenset(groups)]:.3f}" if groups else ""
            for values in pearson.values()
            for groups in (own, rest)
        ]
        print(
            "|",
            " | ".join([name, *figures, f"{_TIMED_PAIRS / sum(map(seconds.get, own)):,.0f}"]),
            "|",
        )


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
