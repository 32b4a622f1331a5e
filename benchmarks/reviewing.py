"""How often an audit's interval holds the true precision, and how many questions finish a
deduplication.

Usage: python -m benchmarks.reviewing TASKS_FOLDER [REBUILT_FOLDER]
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import logit

from assin_sts.matching.decide.links import MATCH, REVIEW
from assin_sts.matching.labels.labels import Label, LabelledRow
from assin_sts.matching.labels.quality import audit_sample, audited
from assin_sts.matching.labels.queue import cluster_questions
from assin_sts.matching.output.candidates import shown_duplicates
from assin_sts.runtime.arrays import codes_of
from assin_sts.runtime.notices import muted
from assin_sts.workflows.dedupe import DedupeOptions, dedupe
from assin_sts.workflows.match import MatchOptions, match
from benchmarks.matching_tasks import FIVE, Task, networks_without, pair_measures, show
from benchmarks.texts import read

_SHOWN = (200, 500, 1000)  # questions
_SEEDS, _ANSWERS = 200, 50
# Questions between two runs; and the F1 over pairs at which the job is done.
_ROUND, _TARGET = 50, 0.95


def audits(folder: Path, rebuilt: Path | None) -> None:
    """Each seed numbers the right rows anew, which draws another sample."""
    shares = []
    for name in (*FIVE, "invoices", "electronics", "faq"):
        task = Task.load(folder, name)
        options = MatchOptions(networks=networks_without(rebuilt, name))
        links = match(task.left_path, task.right_path, options).outcome.links
        is_right = np.array(
            [j in task.partners[i] for i, j in zip(links.left, links.right, strict=True)]
        )
        precision, holds = is_right[links.decision == MATCH].mean(), []
        for seed in range(_SEEDS):
            numbers = np.random.default_rng(seed).permutation(len(task.right))
            shuffled = replace(links, pairs=replace(links.pairs, right=numbers[links.right]))
            share = audited(
                is_right[audit_sample(shuffled, is_one_table=False)[:_ANSWERS]]
            ).precision
            holds.append(share.low <= precision <= share.high + 1e-9)
        shares.append(np.mean(holds))
        show(name, "audit", {"interval holds": shares[-1]})
    show("mean", "audit", {"interval holds": float(np.mean(shares))})


def questions(folder: Path, by_row: bool) -> None:
    """By row, every row that has a likely duplicate in another cluster is a question."""
    path = folder / "suppliers" / "rows-test.csv"
    entities = {row["id"]: row["entity"] for row in read(path.with_name("truth.csv"))}
    things, run, labels = (
        [entities[row["id"]] for row in read(path)],
        dedupe([path], DedupeOptions()).run,
        [],
    )
    table, pairs = run.duplicates.table, run.duplicates.pairs
    while True:
        outcome = run.resolve(labels)
        links, cluster = outcome.links, outcome.cluster
        places = shown_duplicates(links)
        doubts = places[links.decision[places] == REVIEW]
        asked = links.pairs.take(cluster_questions(links, doubts, cluster))
        if by_row:
            a, b = cluster[asked.left], cluster[asked.right]
            is_open = np.isin(
                codes_of(cluster[pairs.left], cluster[pairs.right]),
                [codes_of(a, b), codes_of(b, a)],
            )
            asked = pairs.take(is_open & (pairs.log_odds > logit(links.cutoffs.review)))
            asked = asked.take(np.argsort(-asked.log_odds, kind="stable"))
            asked = asked.take(np.sort(np.unique(asked.left, return_index=True)[1]))
        asked = asked.take(slice(_ROUND))
        measures = pair_measures(cluster.tolist(), things)
        is_done = measures["f1"] >= _TARGET or not len(asked)
        if is_done or len(labels) in _SHOWN:
            show(
                "suppliers",
                "by row" if by_row else "by clusters",
                measures | {"questions": len(labels)},
            )
        if is_done:
            return
        for i, j in zip(asked.left.tolist(), asked.right.tolist(), strict=True):
            labels.append(
                Label(LabelledRow.of(table, i), LabelledRow.of(table, j), things[i] == things[j])
            )


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with muted():
        audits(tasks := Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else None)
        for by_row in (False, True):
            questions(tasks, by_row)
