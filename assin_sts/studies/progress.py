"""Fill a study's missing cells, and say how long that should take."""

import math
import time
from collections.abc import Mapping
from typing import Any

from assin_sts.corpora.datasets import Dataset
from assin_sts.messages import Message
from assin_sts.models.architectures import network_class
from assin_sts.runtime.notices import count, notice
from assin_sts.runtime.workers import Work, Workers
from assin_sts.studies.folder import Study
from assin_sts.text.pairs import Pairs
from assin_sts.training.settings import Settings

_USUAL_EPOCHS = 14  # where early stopping ends


def run_seconds(dataset: Dataset, settings: Settings, full: bool) -> float:
    """Estimate the time of one cell with one seed."""
    pairs = Pairs.joined([dataset.splits["train"], dataset.splits["dev"]])
    words = {
        key: len(f"{a} {b}".split())
        for key, (a, b) in zip(pairs.keys().tolist(), pairs, strict=True)
    }
    epochs = min(settings.epochs, _USUAL_EPOCHS) if settings.patience else settings.epochs
    if full:
        return (
            5 + epochs * sum(words.values()) * network_class(settings.architecture).seconds_per_word
        )
    return 1 + epochs * len(words) * 5e-5


def duration(seconds: float) -> str:
    if seconds > 5400:
        return f"{seconds / 3600:.1f} hours"
    return (
        count(math.ceil(seconds / 60), "minute")
        if seconds > 50
        else count(math.ceil(seconds), "second")
    )


def announce(study: Study, seconds: Mapping[Any, float], workers: Workers) -> None:
    """`seconds` holds each run's expected time."""
    left = [cost for run, cost in seconds.items() if run.name not in study]
    earlier = (
        Message("runs_finished_earlier", runs=len(seconds) - len(left))
        if len(left) < len(seconds)
        else ""
    )
    expected = duration(sum(left) / workers.size)
    notice("study_starts", folder=study.folder, runs=len(seconds), earlier=earlier, time=expected)


def fill(
    study: Study, work: Work, shared: Any, seconds: Mapping[Any, float], workers: Workers
) -> None:
    left, spent, started = (
        {run: cost for run, cost in seconds.items() if run.name not in study},
        0.0,
        time.monotonic(),
    )
    for run, record in workers.as_done(work, shared, list(left)):
        study[run.name] = record
        spent += left.pop(run)
        expected = duration((time.monotonic() - started) * sum(left.values()) / spent)
        rest = Message("time_left", time=expected) if left else ""
        notice(
            "run_finished",
            name=run.name,
            done=len(seconds) - len(left),
            runs=len(seconds),
            left=rest,
        )
