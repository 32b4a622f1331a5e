"""What answers gain: a history as examples, the training rows as examples, and 60 answers from the
review queue.

Usage: python -m benchmarks.labels TASKS_FOLDER [REBUILT_FOLDER]

With REBUILT_FOLDER, from the matcher's recipe, it also measures each task left out of training.
"""

import random
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from assin_sts.matching.labels.job_folder import JobFolder
from assin_sts.matching.labels.labels import LabelledRow
from assin_sts.matching.labels.queue import review_queue
from assin_sts.runtime.notices import muted
from assin_sts.tables import Table
from assin_sts.workflows.match import MatchOptions, match
from benchmarks import large_tables, table_peers
from benchmarks.generated import as_table
from benchmarks.matching_tasks import FIVE, Measures, Task, first_candidates, networks_without, show
from benchmarks.measure import Bench
from benchmarks.texts import read, write
from benchmarks.works import first_accuracy

HISTORIES = ("invoices", "departments", "faq")
ROUNDS, ANSWERS = 3, 20


def with_examples(task: Task, examples: Path | Table | None, networks: str = "") -> Measures:
    start = time.perf_counter()
    result = match(
        task.left_path,
        task.right_path,
        MatchOptions(examples=[examples] if examples else [], networks=networks),
    )
    more = {
        "at least": result.outcome.quality.at_least or 0,
        "seconds": time.perf_counter() - start,
    }
    return task.measures(*first_candidates(result)[:2]) | more


def histories(folder: Path, with_peer: bool = True) -> None:
    for name in HISTORIES:
        task, history = Task.load(folder, name), folder / name / "history.csv"
        show(name, "with the history", with_examples(task, history))
        if with_peer:
            first, score = table_peers.classifier(read(history), task.left, task.right)
            best = max(
                np.quantile(score, np.linspace(0, 1, 101)),
                key=lambda cut: task.measures(first, score >= cut)["f1"],
            )
            show(name, "TF-IDF classifier", task.measures(first, score >= best))


def training_rows(folder: Path, rebuilt: Path | None = None) -> None:
    """The shipped networks have learned these rows, as they have not a user's.

    The rebuilt ones have not.
    """
    for name in (*FIVE, "invoices"):
        task, train = Task.load(folder, name), Task.load(folder, name, "train")
        columns = [column for column in train.left[0] if column != "id"]
        rows = [
            [*(row[column] for column in columns), partner]
            for row, partners in zip(train.left, train.partners, strict=True)
            for partner in [train.right[j]["id"] for j in sorted(partners)] or [""]
        ]
        examples = as_table("answers", ";".join([*columns, "right_id"]), rows)
        for networks in dict.fromkeys(("", networks_without(rebuilt, name))):
            before, after = (
                with_examples(task, None, networks),
                with_examples(task, examples, networks),
            )
            title = "training rows, unseen" if networks else "with training rows"
            show(name, title, after | {"f1_change": after["f1"] - before["f1"]})


def cost_of_examples(folder: Path) -> None:
    """20,000 rows against 20,000, with past rows that name the same entries in other ways."""
    lefts, rights, partners = large_tables.tables(folder, 20_000)
    draw, rows = random.Random(0), []
    for partner in draw.choices(range(len(rights)), k=10_000):
        words = rights[partner].split()
        del words[draw.randrange(len(words))]
        rows.append((f"{' '.join(words)} {draw.randrange(1000)}", rights[partner]))
    with TemporaryDirectory() as own:
        bench, out = Bench(Path(own), sys.executable, 1), Path(own, "out.csv")
        tables = (
            write(Path(own, "l.csv"), ["a"], zip(lefts)),
            write(Path(own, "r.csv"), ["b"], zip(rights)),
        )
        for size in (0, len(rows)):
            examples = (
                ["--examples", write(Path(own, "examples.csv"), ["a", "b"], rows[:size])]
                if size
                else []
            )
            cost = bench.product("match", *tables, *examples, "--out", out)
            show(
                "cost",
                f"{size:,} examples",
                cost._asdict() | {"first": first_accuracy(out, partners)},
            )


def reviewed(task: Task, networks: str, wrong_every: int) -> Measures:
    """A person confirms or refuses each row's first candidate.

    The rows that were answered are not measured.
    """
    with TemporaryDirectory() as folder:
        options, job = MatchOptions(job=Path(folder), networks=networks), JobFolder(Path(folder))
        result = match(task.left_path, task.right_path, options)
        before, unanswered = first_candidates(result)[:2], np.ones(len(task.left), dtype=bool)
        for _ in range(ROUNDS):
            links, (left, right) = result.outcome.links, result.outcome.tables
            for entry in review_queue(links)[:ANSWERS]:
                i, j = int(links.left[entry]), int(links.right[entry])
                is_slip = bool(wrong_every) and job.changes() % wrong_every == 7
                job.record(
                    [
                        (
                            LabelledRow.of(left, i),
                            LabelledRow.of(right, j),
                            (j in task.partners[i]) != is_slip,
                        )
                    ]
                )
                unanswered[i] = False
            result = match(left, right, options)
    after = task.measures(*first_candidates(result)[:2], unanswered)
    return after | {"f1_change": after["f1"] - task.measures(*before, unanswered)["f1"]}


def queue(folder: Path, rebuilt: Path | None) -> None:
    for wrong_every, title in ((0, "60 answers"), (20, "one in 20 wrong")):
        changes = []
        for name in (*FIVE, "invoices", "electronics", "restaurants", "addresses"):
            show(
                name,
                title,
                found := reviewed(
                    Task.load(folder, name), networks_without(rebuilt, name), wrong_every
                ),
            )
            changes.append(found["f1_change"])
        show(
            "mean",
            title,
            {"f1_change": float(np.mean(changes)), "of_the_first_six": float(np.mean(changes[:6]))},
        )


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with muted():
        histories(tasks := Path(sys.argv[1]))
        training_rows(tasks, rebuilt := Path(sys.argv[2]) if sys.argv[2:] else None)
        cost_of_examples(tasks)
        queue(tasks, rebuilt)
