"""Train a model and save it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from assin_sts.corpora.datasets import DATASETS, Dataset, FileOptions, load_dataset, load_for
from assin_sts.errors import AssinError
from assin_sts.evaluation.significance import LEVEL, Resampled, measure_for
from assin_sts.features.registry import Features, split_features
from assin_sts.messages import Message, Option
from assin_sts.models.architectures import network_class
from assin_sts.models.folder import check_destination, load_model, save_model
from assin_sts.models.handle import ModelHandle, model_folder
from assin_sts.models.model import Model
from assin_sts.models.threshold.selection import Target
from assin_sts.runtime.notices import notice
from assin_sts.runtime.runs import new_run_path
from assin_sts.tables import Table
from assin_sts.training.continuing import continue_model
from assin_sts.training.folds import cross_validate
from assin_sts.training.run import train_model
from assin_sts.training.settings import architectures_where, choose_settings

_SMALL = 2000  # training pairs
_FEWEST_TO_COMPARE, _MOST_TO_COMPARE = 10, 2000  # held-out pairs


@dataclass(frozen=True)
class TrainOptions:
    asked: dict[str, Any]  # the arguments of `choose_settings`
    files: FileOptions = field(default_factory=FileOptions)
    out: Path | None = None
    teacher: Path | None = None
    target: Target = field(default_factory=Target)
    folds: int | None = None
    start_from: Path | None = None

    @property
    def features(self) -> Features:
        return self.asked.get("features") or ()


@dataclass(frozen=True)
class TrainResult:
    folder: Path
    model: Model
    dataset: Dataset


def train(source: str | Table, options: TrainOptions) -> TrainResult:
    folder, model, dataset = (_continued if options.start_from else _from_the_start)(
        source, options
    )
    if dataset.name not in DATASETS and model.mode == "regression":
        _set_beside_shipped(model, dataset)
    return TrainResult(folder, model, dataset)


def _from_the_start(source: str | Table, options: TrainOptions) -> tuple[Path, Model, Dataset]:
    settings = choose_settings(**options.asked)
    if options.teacher and not network_class(settings.architecture).takes_teacher:
        others = architectures_where(lambda network: network.takes_teacher)
        raise AssinError("takes_no_teacher", name=settings.architecture, others=others)
    if options.target and settings.mode != "threshold":
        raise AssinError("target_needs_threshold_mode")
    dataset = load_for(settings.mode, source, options.files, settings.seed)
    check_destination(
        folder := options.out or new_run_path(Path(dataset.name).stem, settings.architecture)
    )
    is_small = dataset.name not in DATASETS and len(dataset.splits["train"]) < _SMALL
    if is_small and settings.mode == "regression" and not options.asked.get("architecture"):
        notice("small_file", pairs=len(dataset.splits["train"]))
    teacher = (
        ModelHandle(options.teacher, features=settings.features).model if options.teacher else None
    )
    record = {}
    if options.folds is not None:
        record["cross_validation"] = cross_validate(
            dataset, settings, options.folds, teacher, options.target
        )
    return (
        folder,
        train_model(dataset, settings, folder, teacher, options.target, record=record),
        dataset,
    )


def _continued(source: str | Table, options: TrainOptions) -> tuple[Path, Model, Dataset]:
    usual = {
        "mode": "regression",
        "task": "similarity",
        "ignore_case": False,
        "graph_includes_test": False,
    }
    given = (
        options.asked | vars(options.target) | {"teacher": options.teacher, "folds": options.folds}
    )
    for name, value in given.items():
        if name not in ("seed", "features") and value != usual.get(name):
            raise AssinError(
                "start_has_its_settings", option=Option("arch" if name == "architecture" else name)
            )
    # The new folder runs in full precision, so its correction is fitted in full precision.
    start = load_model(
        model_folder(options.start_from),
        given_groups := split_features(options.features),
        int8=False,
    )
    if set(given_groups) - set(start.features.layout()):
        raise AssinError("start_has_its_settings", option=Option("features"))
    dataset = load_dataset(source, options.files, seed := options.asked.get("seed", 0))
    check_destination(folder := options.out or new_run_path(Path(dataset.name).stem, "continued"))
    save_model(model := continue_model(start, dataset, seed), folder)
    return folder, model, dataset


def _set_beside_shipped(model: Model, dataset: Dataset) -> None:
    """Say whether training paid."""
    held_out, shipped = dataset.splits["test"], load_model()
    held_out = held_out.take(np.argsort(held_out.keys(), kind="stable")[:_MOST_TO_COMPARE])
    if len(held_out) < _FEWEST_TO_COMPARE or not np.ptp(held_out.labels):
        notice("too_few_to_compare", minimum=_FEWEST_TO_COMPARE)
    elif shipped.has_seen(held_out).any():
        notice("shipped_saw_pairs")
    else:
        scores = np.array([one.score(held_out) for one in (model, shipped)])
        resampled = Resampled(scores[:, None], held_out.labels, measure_for(()))
        (ours, theirs), (found,) = resampled.estimates(), resampled.gains([(0, 1)])
        verdict = Message("ours_is_better" if found.gain > 0 else "shipped_is_better")
        test = Message("is_significant" if found.p < LEVEL else "is_not_significant", p=found.p)
        figures = {"ours": ours.value, "theirs": theirs.value, "pairs": len(held_out)}
        notice("beside_shipped", verdict=verdict, test=test, **figures)
