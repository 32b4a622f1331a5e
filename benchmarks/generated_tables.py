"""The matcher on generated customer lists and statements.

Usage: python -m benchmarks.generated_tables [FIRST_SEED]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from assin_sts.matching.decide.links import MATCH, NONE
from assin_sts.runtime.notices import muted
from assin_sts.workflows.match import MatchOptions, MatchResult, match
from benchmarks.generated import LAYOUTS, Generated, as_table, customer_lists, hard_month, month
from benchmarks.matching_tasks import Measures, mean, show, with_f1


def found_links(result: MatchResult) -> set[tuple[int, int]]:
    links = result.outcome.links
    return set(
        zip(
            links.left[links.decision == MATCH].tolist(),
            links.right[links.decision == MATCH].tolist(),
            strict=True,
        )
    )


def measured(tables: Generated, **options: object) -> Measures:
    result = match(tables.left, tables.right, MatchOptions(**options))
    right = len((found := found_links(result)) & tables.links)
    links = result.outcome.links.pairs.take(result.outcome.links.decision != NONE)
    shown = len(
        tables.links.intersection(zip(links.left.tolist(), links.right.tolist(), strict=True))
    )
    return with_f1(right / len(found), right / len(tables.links)) | {
        "with review": shown / len(tables.links),
        "at least": result.outcome.quality.at_least or 0,
    }


def examples_of(tables: Generated) -> object:
    header = [
        *(f"left_{name}" for name in tables.left.header),
        *(f"right_{name}" for name in tables.right.header),
    ]
    return as_table(
        "answers",
        ";".join(header),
        [tables.left.rows[i] + tables.right.rows[j] for i, j in sorted(tables.links)],
    )


def main(first_seed: int = 100, networks: str = "") -> None:
    seeds = range(first_seed, first_seed + 3)
    show(
        "customers",
        "matcher",
        mean([measured(customer_lists(seed), networks=networks) for seed in seeds]),
    )
    for number, layout in enumerate(LAYOUTS):
        show(
            "statements",
            layout,
            mean(
                [
                    measured(month(seed + 10 * number, layout), settle=True, networks=networks)
                    for seed in seeds
                ]
            ),
        )
    show(
        "statements",
        "hard kinds",
        mean([measured(hard_month(seed), settle=True, networks=networks) for seed in seeds]),
    )
    months = [(month(seed, "signed"), month(seed, "signed", number=4)) for seed in seeds]
    for name, settle in (("next month", False), ("settled", True)):
        show(
            name,
            "no labels",
            mean([measured(april, settle=settle, networks=networks) for _, april in months]),
        )
        taught = []
        for march, april in months:
            with TemporaryDirectory() as job:
                match(
                    march.left,
                    march.right,
                    MatchOptions(examples=[examples_of(march)], job=Path(job), networks=networks),
                )
                taught.append(measured(april, settle=settle, job=Path(job), networks=networks))
        show(name, "last month's labels", mean(taught))


if __name__ == "__main__":
    with muted():
        main(*map(int, sys.argv[1:2]))
