"""Measure several systems on one data set, and test every difference between two of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from assin_sts import __version__
from assin_sts.corpora.classes import place_in
from assin_sts.corpora.datasets import Dataset, FileOptions, load_dataset
from assin_sts.errors import AssinError
from assin_sts.evaluation import measure, metrics
from assin_sts.evaluation.modes import RegressionReport
from assin_sts.evaluation.predictions import Predictions
from assin_sts.evaluation.significance import LEVEL, Measure, Resampled, measure_for
from assin_sts.features.registry import Features
from assin_sts.models.handle import ModelHandle
from assin_sts.models.model import Model
from assin_sts.runtime.notices import Notice, collected, notice
from assin_sts.studies.report import check_report_folder, write_report
from assin_sts.studies.result_table import ResultTable, shown_p
from assin_sts.tables import Table
from assin_sts.text.pairs import Pairs
from assin_sts.workflows.evaluate import task_of

System = Model | Predictions
Record = dict[str, Any]


@dataclass(frozen=True)
class CompareOptions:
    files: FileOptions = field(default_factory=FileOptions)
    split: str | None = None
    task: str | None = None
    out: Path | None = None


@dataclass(frozen=True)
class CompareResult:
    title: str
    measure: Measure
    systems: list[Record]
    comparisons: list[Record]  # each later system against each earlier one
    notices: list[Notice]

    def tables(self) -> list[ResultTable]:
        key, others = self.measure.key, [name for name in ("spearman", "mse", "accuracy") if name in self.systems[0]]
        rows = [
            [one["system"], f"{one[key]:.3f}", f"{one[f'{key}_low']:.3f} to {one[f'{key}_high']:.3f}"]
            + ["" if one[name] is None else f"{one[name]:.3f}" for name in others]
            for one in self.systems
        ]
        tests = [
            [
                *(one["system"], one["reference"], f"{one['gain']:+.3f}"),
                *(f"{one['gain_low']:+.3f} to {one['gain_high']:+.3f}", shown_p(one["p_holm"])),
                "yes" if one["significant"] else "no",
            ]
            for one in self.comparisons
        ]
        best = int(np.argmax([one[key] for one in self.systems]))
        names = [{"spearman": "Spearman", "mse": "MSE"}.get(name, name) for name in others]
        note = (
            f"A gain is significant if p_holm, which has Holm's correction, is under {LEVEL}. Each system is one run."
        )
        return [
            ResultTable(
                self.title, ["system", self.measure.title, "95% interval", *names], rows, bold=[(best, 0), (best, 1)]
            ),
            ResultTable(
                f"{self.title}: paired tests of {self.measure.title}",
                ["system", "reference", "gain", "95% interval", "p_holm", "significant"],
                tests,
                [note],
            ),
        ]


def open_system(path: Path, features: Features = ()) -> System:
    """A file holds predictions. Anything else names a model."""
    return (
        Predictions(path)
        if path.is_file() or (path.suffix and not path.exists())
        else ModelHandle(path, features=features).model
    )


def distinct_names(names: Sequence[str]) -> list[str]:
    return [f"{name} ({names[:i].count(name) + 1})" if name in names[:i] else name for i, name in enumerate(names)]


def compare(source: str | Table, systems: Mapping[str, System], options: CompareOptions) -> CompareResult:
    if len(systems) < 2:
        raise AssinError("too_few_systems")
    models = {name: system for name, system in systems.items() if isinstance(system, Model)}
    task = options.task or task_of(next(iter((models or systems).values())))
    if others := [name for name, model in models.items() if task_of(model) != task]:
        raise AssinError("task_of_other_model", name=others[0], task=task_of(models[others[0]]))
    with collected() as notices:
        if options.out:
            check_report_folder(options.out)
        seed = next((model.training["settings"]["seed"] for model in models.values()), 0)
        dataset = load_dataset(source, options.files, seed, task=task)
        split = options.split or measure.usual_split(list(systems.values()), dataset)
        pairs = measure.split_of(dataset, split)
        # Files come first, because a fault in one of them is found at once.
        found = {n: _predicted(systems[n], dataset, pairs, options) for n in sorted(systems, key=models.__contains__)}
        title = f"{dataset.name}{' entailment' if dataset.classes else ''}, {split} split, {len(pairs):,} pairs"
        result = CompareResult(
            title, measure_for(dataset.classes), *_tested({n: found[n] for n in systems}, dataset, pairs), notices
        )
        if options.out:
            figures = Table(list(result.comparisons[0]), [list(one.values()) for one in result.comparisons])
            signed = f"data:{dataset.name}|split:{split}|pairs:{pairs.fingerprint()[:8]}|version:{__version__}"
            write_report(options.out, title, figures, result.tables(), signed)
            notice("study_written", folder=options.out)
    return result


def _predicted(system: System, dataset: Dataset, pairs: Pairs, options: CompareOptions) -> np.ndarray:
    if isinstance(system, Predictions):
        return system.of(pairs, dataset.classes)
    measure.warn_of_leaks(system, dataset, pairs)
    if not dataset.classes:
        return RegressionReport().predict(system, pairs, dataset, options.files.scale is not None)["score"]
    places = {name: place_in(dataset.classes, name) for name in system.classes}
    if unknown := [name for name, place in places.items() if place is None]:
        raise AssinError(
            "unknown_class", source=system.training["dataset"], label=unknown[0], classes=list(dataset.classes)
        )
    return np.array([places[name] for name in system.columns(pairs)["entailment"]])


def _tested(predicted: dict[str, np.ndarray], dataset: Dataset, pairs: Pairs) -> tuple[list[Record], list[Record]]:
    names, chosen = list(predicted), measure_for(dataset.classes)
    resampled = Resampled(np.array(list(predicted.values()))[:, None], pairs.labels, chosen)
    systems = [
        {"system": name, **metrics.report(predicted[name], pairs.labels, bool(dataset.classes))}
        | {chosen.key: found.value, f"{chosen.key}_low": found.low, f"{chosen.key}_high": found.high}
        for name, found in zip(names, resampled.estimates(), strict=True)
    ]
    couples = [(later, earlier) for earlier, later in combinations(range(len(names)), 2)]
    comparisons = [
        {"system": names[a], "reference": names[b], "gain": found.gain, "gain_low": found.low, "gain_high": found.high}
        | {"p": found.p, "p_holm": found.p_holm, "significant": found.p_holm < LEVEL}
        for (a, b), found in zip(couples, resampled.gains(couples), strict=True)
    ]
    return systems, comparisons
