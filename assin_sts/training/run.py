"""Train a model on a data set, from the splits to the saved folder."""

import shutil
import time
from collections.abc import Callable
from dataclasses import asdict, astuple, replace
from functools import partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

import numpy as np

from assin_sts import __version__
from assin_sts.corpora.binary import (
    as_binary,
    check_both_classes,
    chosen_cut,
    is_binary,
    margins_of,
)
from assin_sts.corpora.datasets import Dataset, related_corpora
from assin_sts.corpora.splits import training_and_validation
from assin_sts.embeddings.encoders.layout import check_pytorch
from assin_sts.embeddings.sources import open_provider
from assin_sts.errors import AssinError
from assin_sts.evaluation.modes import report_for
from assin_sts.features.build import fit_and_compute
from assin_sts.features.feature_set import FeatureSet
from assin_sts.models.architectures import network_class
from assin_sts.models.architectures.averaged import open_network
from assin_sts.models.entailment import fit_sharpness
from assin_sts.models.folder import MODES, save_model
from assin_sts.models.model import Model, background_rows, fit_standardiser, standardise
from assin_sts.models.threshold.model import ThresholdModel
from assin_sts.models.threshold.selection import Target
from assin_sts.resources.home import digest, home, locked
from assin_sts.runtime.notices import notice, warn
from assin_sts.runtime.weights import joined_runs, prefixed
from assin_sts.text.pairs import Pairs
from assin_sts.training.settings import Settings, choose_settings
from assin_sts.training.setup import Examples, Trained, TrainingSetup
from assin_sts.training.thresholds import check_enough_held_out, with_threshold

_CALIBRATION_SHARE = 0.2  # of the labelled pairs, in threshold mode
_LIBRARIES = ("keras", "numpy", "gensim", "nltk", "networkx", "simplemma", "wordfreq", "tokenizers")


def _targets(dataset: Dataset, settings: Settings) -> tuple[Pairs, Pairs]:
    """The training and validation pairs, with labels from 0 to 1."""
    if settings.mode == "threshold":
        parts = training_and_validation(
            dataset.name, dataset.splits, settings.seed, _CALIBRATION_SHARE
        )
        # Majority of repeats.
        train, validation = (replace(pairs, labels=pairs.labels.round()) for pairs in parts)
        check_both_classes(dataset.name, train, validation)
        check_enough_held_out(dataset.name, validation)
        return train, validation
    train, validation = training_and_validation(
        dataset.name, dataset.splits, settings.seed, 0, bool(dataset.classes)
    )
    if np.ptp(train.labels) == 0:
        raise AssinError(
            "one_class" if dataset.classes else "one_label",
            dataset=dataset.name,
            label=train.labels[0],
        )
    low, high = dataset.scale
    train, validation = (
        replace(pairs, labels=(pairs.labels - low) / (high - low)) for pairs in (train, validation)
    )
    return train, validation


def prepare(dataset: Dataset, settings: Settings) -> TrainingSetup:
    train, validation = _targets(dataset, settings)

    provider = open_provider(
        settings.embeddings,
        settings.encoder,
        settings.ignore_case,
        train.texts,
        settings.seed,
        settings.lookup_version,
        settings.cross_encoder,
    )
    features = FeatureSet(settings.features, provider)
    resources = features.gather(network_class(settings.architecture).needs)
    graph_texts = dataset.everything().texts if settings.graph_includes_test else []
    if graph_texts:
        warn("graph_includes_test")
    values = fit_and_compute(features, train, validation, graph_texts)
    standardiser = fit_standardiser(values[: len(train)])
    values = standardise(standardiser, values).astype(np.float32)

    content = [train.fingerprint(), validation.fingerprint()]
    key = digest(__version__, version("keras"), astuple(settings), resources, content)
    learn, check = Examples(train, values[: len(train)]), Examples(validation, values[len(train) :])
    held_out = np.append(validation.keys(), dataset.splits["test"].keys())
    shared = features, standardiser, home() / "checkpoints" / key, held_out, resources
    return TrainingSetup(settings, learn, check, *shared, classes=len(dataset.classes))


def train_model(
    dataset: Dataset,
    settings: Settings,
    folder: Path | None,
    teacher: Model | None = None,
    target: Target | None = None,
    trainer: Callable[[TrainingSetup], Trained] | None = None,
    record: dict[str, Any] | None = None,
) -> Model:
    """With no `folder`, the model is not saved. `record` has more to say about how it was made."""
    started, given = time.monotonic(), dataset
    network = network_class(settings.architecture)
    tunes_encoder = settings.tune and "encoder" in network.needs
    if tunes_encoder or (network.takes_teacher and not (teacher or trainer)):
        check_pytorch()  # before anything is downloaded
    if settings.mode == "threshold":
        settings = replace(settings, cut=chosen_cut(dataset, settings.cut))
        dataset = as_binary(dataset, settings.cut, settings.negatives, settings.seed)
    setup = prepare(dataset, settings)
    if tunes_encoder and settings.cut is not None and not is_binary(given):
        margins = margins_of(
            Pairs.joined([setup.train.pairs, setup.validation.pairs]), given, settings.cut
        )
        setup = replace(setup, margins=(margins[: len(setup.train)], margins[len(setup.train) :]))
    with locked(setup.checkpoints):
        setup, trained = (
            (setup, trainer(setup)) if trainer else train_network(setup, dataset, teacher)
        )
        model = assemble(setup, trained, dataset, target)
        model.training |= {"seconds": round(time.monotonic() - started), **(record or {})}
        if folder:
            save_model(model, folder, partial(report_for(model).plot_training, model))
        shutil.rmtree(setup.checkpoints, ignore_errors=True)
    return model


def train_network(
    setup: TrainingSetup, dataset: Dataset, teacher: Model | None = None
) -> tuple[TrainingSetup, Trained]:
    """Run the architecture's trainer once for each seed, on the same split and the same features.

    The setup comes back with its teacher, if the architecture takes one.
    """
    network = network_class(setup.settings.architecture)
    if network.takes_teacher:
        setup = replace(
            setup,
            teacher=_checked(teacher, setup, dataset)
            if teacher
            else _tuned_teacher(setup, dataset),
        )
    settings, runs = setup.settings, []
    for number in range(settings.seeds):
        if settings.seeds > 1:
            notice("seed_starts", number=number + 1, seeds=settings.seeds)
        own = replace(
            setup,
            settings=replace(settings, seed=(settings.seed + number) % 2**32),
            checkpoints=setup.checkpoints / str(number),
        )
        runs.append(import_module(network.trainer).train(own))
    return setup, replace(
        runs[0],
        network=joined_runs([run.network for run in runs]),
        head_weights=joined_runs([run.head_weights for run in runs]),
    )


def _tuned_teacher(setup: TrainingSetup, dataset: Dataset) -> Model:
    notice("tuning_teacher")
    settings = choose_settings(
        "encoder",
        **{
            name: getattr(setup.settings, name)
            for name in ("mode", "encoder", "seed", "lookup_version")
        },
    )
    teaching = replace(prepare(dataset, settings), checkpoints=setup.checkpoints)
    return assemble(*train_network(teaching, dataset), dataset)


def _checked(teacher: Model, setup: TrainingSetup, dataset: Dataset) -> Model:
    if teacher.mode != setup.settings.mode or teacher.classes != dataset.classes:
        raise AssinError("teacher_of_other_classes" if dataset.classes else "teacher_not_graded")
    if (
        related_corpora(teacher.training["dataset"], dataset.name)
        or teacher.has_seen(dataset.splits["test"]).any()
    ):
        warn("teacher_saw_test", dataset=dataset.name)
    return teacher


def assemble(
    setup: TrainingSetup, trained: Trained, dataset: Dataset, target: Target | None = None
) -> Model:
    settings, train, validation = setup.settings, setup.train.pairs, setup.validation.pairs
    network = open_network(
        settings.architecture, trained.network, setup.features.provider, setup.directed
    )
    weights = prefixed("head", trained.head_weights) | prefixed("standardiser", setup.standardiser)
    seen = [
        train.keys(),
        validation.keys(),
        *([setup.teacher.weights["seen/pairs"]] if setup.teacher else []),
    ]
    weights["seen/pairs"] = np.unique(np.concatenate(seen))
    model = MODES[settings.mode](
        network, setup.features, trained.head, weights, dataset.scale, {}, dataset.classes
    )

    signals, features = model.inputs(validation.take(background_rows(validation.labels)))
    weights |= {
        "background/signals": signals.astype(np.float32),
        "background/features": features.astype(np.float32),
    }

    if dataset.classes:
        outputs = model.raw_output(network.comparison(validation), setup.validation.features)
        weights["calibration/sharpness"] = np.array([fit_sharpness(outputs, validation.labels)])
    if settings.mode == "threshold":
        model = with_threshold(cast(ThresholdModel, model), setup).aimed_at(target or Target())
    report = report_for(model).validation_figures(model, validation)
    model.training = _record(dataset, settings, train) | {
        "history": trained.history,
        "validation": report,
    }
    if setup.teacher:
        model.training["teacher"] = {
            key: setup.teacher.training[key] for key in ("dataset", "settings")
        }
    return model


def _record(dataset: Dataset, settings: Settings, train: Pairs) -> dict[str, Any]:
    # Paths are cut to their names, so that a shared model does not reveal its maker's folders.
    private = {
        name: Path(value).name
        for name in ("embeddings", "encoder", "cross_encoder")
        if (value := getattr(settings, name)) and Path(value).exists()
    }
    return {
        "dataset": dataset.name,
        "dataset_checksum": dataset.checksum,
        "training_pairs": len(train),
        "settings": asdict(settings) | private,
        "libraries": {name: version(name) for name in _LIBRARIES},
    }
