"""Train one cell of a study with one seed, in the quick mode or the full mode, and record its
predictions.
"""

import shutil
import time
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from assin_sts.models.architectures import network_class
from assin_sts.models.entailment import entailing, fit_sharpness, softmax
from assin_sts.models.explanation import shapley_values
from assin_sts.models.heads import HEADS, branches
from assin_sts.models.model import background_rows
from assin_sts.resources.home import digest, home, locked
from assin_sts.runtime.notices import quiet
from assin_sts.studies.folder import JsonObject
from assin_sts.studies.inputs import StudyInputs
from assin_sts.training.run import train_network
from assin_sts.training.setup import Examples

WORST = 10


class Run(NamedTuple):
    groups: tuple[str, ...]  # or single columns
    seed: int
    full: bool

    @classmethod
    def with_seeds(cls, groups: tuple[str, ...], first: int, seeds: int, full: bool) -> list["Run"]:
        return [cls(groups, (first + number) % 2**32, full) for number in range(seeds)]

    @property
    def name(self) -> str:
        return f"{'+'.join(self.groups) or 'basic'}.seed{self.seed}"


class _Fit(NamedTuple):
    head: Callable[[np.ndarray, np.ndarray], np.ndarray]
    signals: list[np.ndarray]  # of the validation and the test pairs
    history: list[dict[str, float]]


@lru_cache(maxsize=1)  # runs come seed by seed
def _untrained_signals(inputs: StudyInputs, seed: int) -> list[np.ndarray]:
    network = inputs.network(
        network_class(inputs.settings.architecture).untrained_weights(inputs.provider, seed)
    )
    return network.head_only_signals([part.pairs for part in inputs.parts])


def _quick(inputs: StudyInputs, run: Run) -> _Fit:
    from assin_sts.training.head_only import train_head

    pretrained = network_class(inputs.settings.architecture).pretrained
    signals = _untrained_signals(inputs, 0 if pretrained else run.seed)
    weights, history = train_head(
        signals[:2], inputs.setup(run.groups, run.seed, Path(), restored=False)
    )
    return _Fit(partial(branches, weights), signals[1:], history)


def _full(inputs: StudyInputs, run: Run) -> _Fit:
    # An encoder's tuning reads no features, so the cells of one seed share it through its
    # checkpoint.
    own_checkpoint = not network_class(inputs.settings.architecture).pretrained
    checkpoints = (
        home() / inputs.checkpoints / digest(run.seed, run.groups if own_checkpoint else None)
    )
    with locked(checkpoints):
        _, trained = train_network(inputs.setup(run.groups, run.seed, checkpoints), inputs.dataset)
        network = inputs.network(trained.network)
        signals = [network.comparison(part.pairs) for part in inputs.parts[1:]]
        if own_checkpoint:
            shutil.rmtree(checkpoints, ignore_errors=True)
    return _Fit(partial(HEADS[trained.head], trained.head_weights), signals, trained.history)


def run_cell(inputs: StudyInputs, run: Run) -> JsonObject:
    started = time.monotonic()
    with quiet():
        fit = (_full if run.full else _quick)(inputs, run)
    (low, high), classes = inputs.dataset.scale, inputs.dataset.classes
    _, validation, test = inputs.examples(run.groups)
    sharpness = (
        fit_sharpness(fit.head(fit.signals[0], validation.features), validation.targets)
        if classes
        else 1
    )

    def score(signals: np.ndarray, features: np.ndarray) -> np.ndarray:
        raw = fit.head(signals, features).astype(float)
        return (
            entailing(classes, softmax(sharpness * raw))
            if classes
            else low + (high - low) * raw.clip(0, 1)
        )

    def predict(signals: np.ndarray, part: Examples) -> np.ndarray:
        """Scores, or the places of classes.

        Identical texts get the top score, or the strongest class.
        """
        found = (
            fit.head(signals, part.features).argmax(axis=1)
            if classes
            else score(signals, part.features).round(6)
        )
        return np.where(
            inputs.network({}).identical(part.pairs), len(classes) - 1 if classes else high, found
        )

    record: JsonObject = {
        "groups": run.groups,
        "seed": run.seed,
        "history": fit.history,
        "worst": [],
    }
    for split, part, signals in zip(
        ("validation", "test"), (validation, test), fit.signals, strict=True
    ):
        record[split] = predict(signals, part).tolist()
    if run.seed == inputs.settings.seed:
        # A thousand trees are slow to run, so their shares come from a smaller sample.
        step, orders = (8, 4) if inputs.settings.architecture == "trees" else (1, 64)
        rows = background_rows(validation.targets)[step // 2 :: step]
        typical = fit.signals[0][rows], validation.features[rows]
        widths = {inputs.settings.architecture: typical[0].shape[1]} | {
            u: len(inputs.columns_of(u)) for u in run.groups
        }
        errors = abs(record["test"] - test.pairs.labels)
        if classes:  # the wrong pairs, the most confident first
            errors = (errors > 0) * (1 + abs(score(fit.signals[1], test.features) - 0.5))
        for row in np.argsort(-errors, kind="stable")[:WORST].tolist():
            baseline, shares = shapley_values(
                score, (fit.signals[1][[row]], test.features[[row]]), typical, widths, orders
            )
            record["worst"].append({"row": row, "baseline": baseline, "shares": shares})
    return record | {"seconds": round(time.monotonic() - started, 1)}
