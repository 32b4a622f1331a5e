"""Measure several systems on one or more data sets, and test every difference between two
of them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from assin_sts import __version__
from assin_sts.corpora.classes import place_in
from assin_sts.corpora.datasets import DATASETS, Dataset, FileOptions, load_dataset
from assin_sts.errors import AssinError
from assin_sts.evaluation import measure, metrics
from assin_sts.evaluation.baselines import BASELINES, Baseline
from assin_sts.evaluation.modes import RegressionReport
from assin_sts.evaluation.predictions import Predictions
from assin_sts.evaluation.significance import LEVEL, Measure, Resampled, measure_for
from assin_sts.features.registry import Features
from assin_sts.models.entailment import EntailmentModel
from assin_sts.models.handle import ModelHandle
from assin_sts.models.model import Model
from assin_sts.runtime.notices import notice
from assin_sts.studies.comparison_tables import Record, systems_table, tests_table
from assin_sts.studies.report import check_report_folder, write_report
from assin_sts.studies.result_table import ResultTable
from assin_sts.studies.study_cell import StudyCell, study_cell
from assin_sts.tables import Table
from assin_sts.text.pairs import Pairs

System = Model | Predictions | Baseline


@dataclass(frozen=True)
class CompareOptions:
    files: FileOptions = field(default_factory=FileOptions)
    split: str | None = None
    task: str | None = None
    out: Path | None = None


@dataclass(frozen=True)
class CompareResult:
    """With several data sets, each record starts with its `dataset`, and the last ones are those of
    the mean.
    """

    title: str
    measure: Measure
    systems: list[Record]
    comparisons: list[Record]  # each later system against each earlier one

    def tables(self) -> list[ResultTable]:
        about = self.title, self.measure
        return [systems_table(*about, self.systems), tests_table(*about, self.comparisons)]


class Split(NamedTuple):
    dataset: Dataset
    name: str
    pairs: Pairs

    @property
    def signature(self) -> str:
        return f"data:{self.dataset.name}|split:{self.name}|pairs:{self.pairs.fingerprint()[:8]}"


def open_system(path: Path, features: Features = ()) -> System:
    """A file holds predictions. Anything else names a baseline, a study's cell or a model."""
    if not path.exists() and (cell := study_cell(str(path))) is not None:
        return cell
    if str(path) in BASELINES and not path.exists():
        return BASELINES[str(path)]
    is_file = path.is_file() or (path.suffix and not path.exists())
    return Predictions(path) if is_file else ModelHandle(path, features=features).model


def open_systems(paths: Sequence[Path], features: Features) -> dict[str, System]:
    names = distinct_names(list(map(str, paths)))
    return {name: open_system(path, features) for name, path in zip(names, paths, strict=True)}


def distinct_names(names: Sequence[str]) -> list[str]:
    return [
        f"{name} ({names[:i].count(name) + 1})" if name in names[:i] else name
        for i, name in enumerate(names)
    ]


def compare(
    sources: Sequence[str | Table], systems: Mapping[str, System], options: CompareOptions
) -> CompareResult:
    if len(systems) < 2:
        raise AssinError("too_few_systems")
    task = task_of(systems, options.task)
    if options.out:
        check_report_folder(options.out)
    splits = read_splits(sources, list(systems.values()), task, options)
    chosen, names = measure_for(splits[0].dataset.classes), list(systems)
    measured = [_measured(systems, split, options) for split in splits]
    tested = [_tested(names, chosen, *one) for one in measured]
    kind, (dataset, split, pairs) = " entailment" * (task == "entailment"), splits[0]
    title, (records, comparisons) = (
        f"{dataset.name}{kind}, {split} split, {len(pairs):,} pairs",
        tested[0],
    )
    if len(splits) > 1:
        tested.append(
            _tested(
                names,
                chosen,
                Resampled.mean_of([one for one, _ in measured]),
                [{}] * len(names),
            )
        )
        labels = distinct_names([*(one.dataset.name for one in splits), "mean"])
        title = f"{len(splits)}{kind} data sets, and their mean"
        records, comparisons = (
            [
                {"dataset": label, **record}
                for label, part in zip(labels, parts, strict=True)
                for record in part
            ]
            for parts in zip(*tested, strict=True)
        )
    result = CompareResult(title, chosen, records, comparisons)
    if options.out:
        figures = Table(list(comparisons[0]), [list(one.values()) for one in comparisons])
        signed = "|".join([*(one.signature for one in splits), f"version:{__version__}"])
        write_report(options.out, title, figures, result.tables(), signed)
        notice("study_written", folder=options.out)
    return result


def task_of(systems: Mapping[str, System], asked: str | None) -> str:
    models = {name: system for name, system in systems.items() if isinstance(system, Model)}
    task = asked or next(iter((models or systems).values())).task
    for name, model in models.items():
        model.check_task(task, name)
    if task == "entailment" and any(isinstance(system, Baseline) for system in systems.values()):
        raise AssinError("baselines_need_similarity")
    return task


def read_splits(
    sources: Sequence[str | Table], systems: list[System], task: str, options: CompareOptions
) -> list[Split]:
    """All are read before any is scored.

    Among several data sets, the options for a file go to the user's files.
    """
    seed = next((one.training["settings"]["seed"] for one in systems if isinstance(one, Model)), 0)
    cells = [one for one in systems if isinstance(one, StudyCell)]
    seed, splits = cells[0].seed if cells else seed, []
    for source in sources:
        is_named = isinstance(source, str) and source in DATASETS and len(sources) > 1
        dataset = load_dataset(source, None if is_named else options.files, seed, task=task)
        name = options.split or measure.usual_split(
            [one for one in systems if not isinstance(one, Baseline)], dataset
        )
        for cell in cells:
            cell.check(dataset, name)
        splits.append(Split(dataset, name, measure.split_of(dataset, name)))
    return splits


def _measured(
    systems: Mapping[str, System], split: Split, options: CompareOptions
) -> tuple[Resampled, list[Record]]:
    dataset, _, pairs = split
    # Files come first, because a fault in one of them is found at once.
    order = sorted(systems, key=lambda name: not isinstance(systems[name], Predictions))
    found = {name: predict(systems[name], dataset, pairs, options) for name in order}
    figures = [
        metrics.report(found[name], pairs.labels, bool(dataset.classes))
        | ({"mse": None} if isinstance(system, Baseline) else {})
        for name, system in systems.items()
    ]
    predicted = np.array([found[name] for name in systems])[:, None]
    return Resampled(predicted, pairs.labels, measure_for(dataset.classes)), figures


def predict(system: System, dataset: Dataset, pairs: Pairs, options: CompareOptions) -> np.ndarray:
    if isinstance(system, Predictions):
        return system.of(pairs, dataset.classes)
    if isinstance(system, Baseline):
        return system.scores(pairs, dataset)
    measure.warn_of_leaks(system, dataset, pairs)
    if not isinstance(system, EntailmentModel):
        return RegressionReport().predict(system, pairs, dataset, options.files.scale is not None)[
            "score"
        ]
    if unknown := [name for name in system.classes if place_in(dataset.classes, name) is None]:
        raise AssinError(
            "unknown_class",
            source=system.training["dataset"],
            label=unknown[0],
            classes=list(dataset.classes),
        )
    return np.array(
        list(map(dataset.classes.index, system.columns(pairs, dataset.classes)["entailment"]))
    )


def _tested(
    names: list[str], chosen: Measure, resampled: Resampled, figures: list[Record]
) -> tuple[list[Record], list[Record]]:
    key = chosen.key
    systems = [
        {
            "system": name,
            **own,
            key: found.value,
            f"{key}_low": found.low,
            f"{key}_high": found.high,
        }
        for name, own, found in zip(names, figures, resampled.estimates(), strict=True)
    ]
    couples = [(later, earlier) for earlier, later in combinations(range(len(names)), 2)]
    comparisons = [
        {
            "system": names[a],
            "reference": names[b],
            "gain": found.gain,
            "gain_low": found.low,
            "gain_high": found.high,
        }
        | {"p": found.p, "p_holm": found.p_holm, "significant": found.p_holm < LEVEL}
        for (a, b), found in zip(couples, resampled.gains(couples), strict=True)
    ]
    return systems, comparisons
