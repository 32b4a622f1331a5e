"""Which feature groups help: the cells of an ablation, and what they add up to."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from assin_sts.corpora.datasets import Dataset
from assin_sts.embeddings.sources import SELF_TRAINED
from assin_sts.errors import AssinError
from assin_sts.evaluation.significance import Estimate, correlations, estimate
from assin_sts.features.registry import BUILT_IN, parse_groups
from assin_sts.resources.home import digest, home
from assin_sts.runtime.workers import Workers
from assin_sts.studies.cells import Run, run_cell
from assin_sts.studies.folder import JsonObject, Study
from assin_sts.studies.inputs import StudyInputs
from assin_sts.studies.progress import announce, fill, run_seconds
from assin_sts.text import normalisation
from assin_sts.training.settings import Settings, choose_settings

Groups = tuple[str, ...]
_QUICK_EPOCHS, _QUICK_PATIENCE = 50, 4


@dataclass(frozen=True)
class CellResult:
    name: str
    groups: Groups
    reference: str | None
    estimate: Estimate
    mse: float
    validation_pearson: float
    runs: list[JsonObject]  # one for each seed


@dataclass(frozen=True)
class Ablation:
    dataset: Dataset
    settings: Settings  # its features are all the groups of the study
    seeds: int
    full: bool = False
    leave_one_out: bool = False
    chosen: Sequence[Groups] = ()  # cells that take the place of each group and each pair

    @property
    def identity(self) -> JsonObject:
        """All that a cell's result depends on, besides its groups and its seed."""
        s = self.settings
        return {
            "kind": "ablation",
            "way": "full" if self.full else "quick",
            "data": digest([pairs.fingerprint() for pairs in self.dataset.splits.values()], self.dataset.scale),
            "architecture": s.architecture,
            "embeddings": Path(s.embeddings).name,
            "encoder": Path(s.encoder).name,
            "epochs": s.epochs,
            "patience": s.patience,
            "seed": s.seed,
            "text_version": normalisation.VERSION,
        }

    def names(self) -> dict[Groups, str]:
        every = self.settings.features
        cells = {groups: "+".join(groups) for groups in self.chosen}
        if self.leave_one_out:
            cells |= {tuple(g for g in every if g != left): f"all-{left}" for left in every if len(every) > 1}
        elif not cells:
            cells = {groups: "+".join(groups) for size in (1, 2) for groups in combinations(every, size)}
        return {(): "basic", **cells, every: cells.get(every, "all")}

    def _runs(self, groups: Groups) -> list[Run]:
        return [Run(groups, (self.settings.seed + number) % 2**32, self.full) for number in range(self.seeds)]

    def run(self, study: Study, workers: Workers) -> None:
        runs = [run for groups in self.names() for run in self._runs(groups)]
        if not self.full:
            runs.sort(key=lambda run: run.seed)
        seconds = dict.fromkeys(runs, run_seconds(self.dataset, self.settings, self.full))
        announce(study, seconds, workers)
        inputs = StudyInputs.of(self.dataset, replace(self.settings, lookup_version=study.lookup_version))
        # Self-trained vectors follow from the data and the seed, and differ in their last bits between machines.
        own = {"vectors"} if self.settings.embeddings == SELF_TRAINED else set()
        study.check("resources", {need: sum_ for need, sum_ in inputs.resources.items() if need not in own})
        study.check("features", {group: _describe(inputs, group) for group in inputs.layout})
        fill(study, run_cell, inputs, seconds, workers)
        shutil.rmtree(home() / inputs.checkpoints, ignore_errors=True)
        if "validation" not in study:
            study["validation"] = {"gold": inputs.parts[1].pairs.labels.tolist()}

    def results(self, study: Study) -> list[CellResult]:
        names, gold = self.names(), self.dataset.splits["test"].labels
        runs = [[study[run.name] for run in self._runs(groups)] for groups in names]
        test, validation = (
            np.array([[run[split] for run in cell] for cell in runs]) for split in ("test", "validation")
        )
        order = list(names.values())
        whole = list(names).index(self.settings.features)
        references = {i: whole if name.startswith("all-") else 0 for i, name in enumerate(order) if i}
        estimates = estimate(test, gold, references)
        errors = ((test - gold) ** 2).mean(axis=(1, 2)).tolist()
        held_out = correlations(validation, np.array(study["validation"]["gold"])).mean(axis=1).tolist()
        return [
            CellResult(name, groups, order[references[i]] if i else None, estimates[i], errors[i], held_out[i], runs[i])
            for i, (groups, name) in enumerate(names.items())
        ]


def plan(
    dataset: Dataset,
    features: str | None,
    cells: Sequence[str],
    seeds: int,
    full: bool,
    leave_one_out: bool,
    **asked: Any,
) -> Ablation:
    """`features` and `cells` are as the user wrote them, and `asked` is for `choose_settings`."""
    chosen = [parse_groups(cell.replace("+", ",")) for cell in cells]
    every = [*parse_groups(features or ("none" if chosen else "paper")), *(group for cell in chosen for group in cell)]
    if not every:
        raise AssinError("ablation_needs_group")
    if not full:
        asked |= {"epochs": asked["epochs"] or _QUICK_EPOCHS, "patience": _QUICK_PATIENCE}
    settings = choose_settings(features=",".join(every), **asked)
    return Ablation(dataset, settings, seeds, full, leave_one_out, [cell for cell in chosen if cell])


def best(cells: Sequence[CellResult]) -> CellResult:
    return max(cells, key=lambda cell: cell.validation_pearson)


def _describe(inputs: StudyInputs, group: str) -> list[str]:
    """Another package's code can change without our knowing, so its values are part of the record."""
    values = np.vstack([part.features for part in inputs.examples([group])])
    return inputs.layout[group] + ([] if group in BUILT_IN else [digest(values.round(3).tolist())])
