"""Which feature groups help: the cells of an ablation, and what they add up to."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, compress
from pathlib import Path
from typing import Any

import numpy as np

from assin_sts.corpora.datasets import Dataset
from assin_sts.embeddings.sources import SELF_TRAINED
from assin_sts.errors import AssinError, unknown_name
from assin_sts.evaluation.significance import LEVEL, Estimate, Gain, Measure, Resampled, measure_for
from assin_sts.features.given import GivenGroup
from assin_sts.features.registry import (
    BUILT_IN,
    CLASSIC,
    SETS,
    Features,
    group_names,
    is_built_in,
    make_group,
    parse_groups,
    split_features,
    traits_of,
)
from assin_sts.resources.home import digest, home
from assin_sts.runtime.workers import Workers
from assin_sts.studies.cells import Run, run_cell
from assin_sts.studies.folder import JsonObject, Study, data_key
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
    gain: Gain | None
    second: float  # the MSE or, for entailment, the accuracy
    on_validation: float
    runs: list[JsonObject]  # one for each seed

    @property
    def label(self) -> str:
        """The name, short enough for a plot."""
        return self.name if len(self.name) <= 40 else f"{self.name[:16]}…{self.name[-23:]}"

    @property
    def is_significant(self) -> bool | None:
        """None with one seed, which cannot tell a gain from luck in training."""
        return self.gain.p_holm < LEVEL if self.gain and len(self.runs) > 1 else None


@dataclass(frozen=True)
class Ablation:
    dataset: Dataset
    settings: Settings  # its features are all the groups of the study
    seeds: int
    full: bool = False
    leave_one_out: bool = False
    chosen: Sequence[Groups] = ()  # cells that take the place of each group and each pair
    by_column: bool = False
    reference: Groups | None = None  # the cell that all others are tested against

    @property
    def measure(self) -> Measure:
        return measure_for(self.dataset.classes)

    @property
    def identity(self) -> JsonObject:
        """All that a cell's result depends on, besides its groups and its seed."""
        s = self.settings
        return ({"task": "entailment"} if self.dataset.classes else {}) | {
            "kind": "ablation",
            "way": "full" if self.full else "quick",
            "data": data_key(self.dataset),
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
        cells = {groups: _name_of(groups) for groups in self.chosen}
        units = (
            [column for group in every for column in traits_of(group).columns]
            if self.by_column
            else every
        )
        if self.leave_one_out:
            cells |= {
                tuple(u for u in units if u != left): f"all-{left}"
                for left in units
                if len(units) > 1
            }
        elif self.by_column:
            cells |= {(column,): column for column in units}
        elif not cells:
            cells = {
                groups: "+".join(groups) for size in (1, 2) for groups in combinations(every, size)
            }
        if self.reference and self.reference != every:
            cells.setdefault(self.reference, _name_of(self.reference))
        return {(): "basic", **cells, every: cells.get(every, "all")}

    def _runs(self, groups: Groups) -> list[Run]:
        return Run.with_seeds(groups, self.settings.seed, self.seeds, self.full)

    def run(self, study: Study, workers: Workers) -> None:
        runs = [run for groups in self.names() for run in self._runs(groups)]
        if not self.full:
            runs.sort(key=lambda run: run.seed)
        seconds = dict.fromkeys(runs, run_seconds(self.dataset, self.settings, self.full))
        announce(study, seconds, workers)
        inputs = StudyInputs.of(
            self.dataset, replace(self.settings, lookup_version=study.lookup_version)
        )
        # Self-trained vectors follow from the data and the seed, and differ in their last bits
        # between machines.
        own = {"vectors"} if self.settings.embeddings == SELF_TRAINED else set()
        study.check(
            "resources", {need: sum_ for need, sum_ in inputs.resources.items() if need not in own}
        )
        study.check("features", {group: _describe(inputs, group) for group in inputs.layout})
        fill(study, run_cell, inputs, seconds, workers)
        shutil.rmtree(home() / inputs.checkpoints, ignore_errors=True)
        study.keep_features(inputs.test_features)
        if "validation" not in study:
            study["validation"] = {"gold": inputs.parts[1].pairs.labels.tolist()}

    def results(self, study: Study) -> list[CellResult]:
        names, gold = self.names(), self.dataset.splits["test"].labels
        runs = [[study[run.name] for run in self._runs(groups)] for groups in names]
        test, validation = (
            np.array([[run[split] for run in cell] for cell in runs])
            for split in ("test", "validation")
        )
        order = list(names.values())
        whole = list(names).index(self.settings.features)
        references = {
            i: whole if name.startswith("all-") else 0 for i, name in enumerate(order) if i
        }
        if self.reference is not None:
            own = list(names).index(self.reference)
            references = {i: own for i in range(len(order)) if i != own}
        resampled = Resampled(test, gold, self.measure)
        tested = dict(zip(references, resampled.gains(list(references.items())), strict=True))
        estimates, gains = resampled.estimates(), list(map(tested.get, range(len(order))))
        second = (
            ((test == gold) if self.dataset.classes else (test - gold) ** 2)
            .mean(axis=(1, 2))
            .tolist()
        )
        held_out = (
            self.measure.of(validation, np.array(study["validation"]["gold"])).mean(axis=1).tolist()
        )
        figures = zip(estimates, gains, second, held_out, runs, strict=True)
        return [
            CellResult(name, groups, order[references[i]] if i in references else None, *values)
            for i, ((groups, name), values) in enumerate(zip(names.items(), figures, strict=True))
        ]


def plan(
    dataset: Dataset,
    features: Features | None,
    cells: Sequence[Features],
    seeds: int,
    full: bool,
    leave_one_out: bool,
    by_column: bool = False,
    reference: Features | None = None,
    **asked: Any,
) -> Ablation:
    """`features` and `cells` are as the user wrote them, and `asked` is for `choose_settings`."""
    directed = bool(dataset.classes)
    usual = (
        "none" if cells and not by_column else "paper,direction,hypernyms" if directed else "paper"
    )
    every = list(parse_groups(usual if features is None else features, directed))
    chosen = [_cell(cell, every, directed) for cell in cells]
    is_named = isinstance(reference, str) and reference.partition("-")[0] in ("basic", "all")
    baseline = None if reference is None or is_named else _cell(reference, every, directed)
    if not every:
        raise AssinError("ablation_needs_group")
    if seeds < 1:
        raise AssinError("too_few_seeds")
    full = full or asked.get("architecture") == "trees"  # they have no network to hold fixed
    if not full:
        asked |= {"epochs": asked["epochs"] or _QUICK_EPOCHS, "patience": _QUICK_PATIENCE}
    settings = choose_settings(
        task="entailment" if directed else "similarity", features=every, **asked
    )
    chosen = [cell for cell in chosen if cell]
    ablation = Ablation(dataset, settings, seeds, full, leave_one_out, chosen, by_column, baseline)
    if not is_named:
        return ablation
    named = {"all": settings.features} | {name: groups for groups, name in ablation.names().items()}
    if reference not in named:
        raise unknown_name("unknown_choice", str(reference), named)
    return replace(ablation, reference=named[reference])


def _name_of(groups: Groups) -> str:
    if set(CLASSIC) <= set(groups):
        groups = ("classic", *(group for group in groups if group not in CLASSIC))
    return "+".join(groups)


def _cell(written: Features, every: list[str], directed: bool) -> Groups:
    """Its groups and single columns, in a fixed order.

    The groups that it needs are added to `every`.
    """
    asked = split_features(
        written.replace("+", ",") if isinstance(written, str) and ".py:" not in written else written
    )
    own = {group.lower(): group for group in every if isinstance(group, GivenGroup)}
    is_group = [
        isinstance(name, GivenGroup) or name in (*own, *group_names(), *SETS) for name in asked
    ]
    groups = parse_groups(
        [n if isinstance(n, GivenGroup) else own.get(n, n) for n in compress(asked, is_group)],
        directed,
    )
    every += groups
    wanted = {
        name.rpartition(".")[2] for name, known in zip(asked, is_group, strict=True) if not known
    }
    known = {
        c.lower(): (g, c)
        for g in ([*BUILT_IN, *every] if wanted else ())
        for c in traits_of(g).columns
    }
    if unknown := sorted(wanted - known.keys()):
        raise unknown_name(
            "unknown_cell", unknown[0], dict.fromkeys([*group_names(), *own, *known])
        )
    columns = [
        (group, column)
        for key, (group, column) in known.items()
        if key in wanted and group not in groups
    ]
    every += [group for group, _ in columns]
    order = [
        name
        for group in parse_groups(every, directed)
        for name in (group, *traits_of(group).columns)
    ]
    return tuple(sorted([*groups, *(column for _, column in columns)], key=order.index))


def best(cells: Sequence[CellResult]) -> CellResult:
    return max(cells, key=lambda cell: cell.on_validation)


def _describe(inputs: StudyInputs, group: str) -> list[str]:
    """Another package's code can change without our knowing, so its values are part of
    the record.
    """
    values = np.vstack([part.features for part in inputs.examples([group])])
    return inputs.layout[group] + (
        [] if is_built_in(make_group(group)) else [digest(values.round(3).tolist())]
    )
