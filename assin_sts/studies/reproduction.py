"""Run the two papers' experiments."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from assin_sts.corpora.binary import as_binary
from assin_sts.corpora.datasets import Dataset, load_dataset
from assin_sts.embeddings.encoders.files import DEFAULT_ENCODER
from assin_sts.embeddings.sources import DISTILLED, open_provider, published_names
from assin_sts.errors import AssinError, unknown_name
from assin_sts.evaluation import metrics
from assin_sts.features.table import graph_sizes
from assin_sts.messages import COMMAND_LINE
from assin_sts.resources.catalogue import entry_named
from assin_sts.resources.home import locked, sha256
from assin_sts.resources.locate import find
from assin_sts.runtime.notices import notice, quiet
from assin_sts.runtime.workers import Workers
from assin_sts.studies import published
from assin_sts.studies.cells import Run, run_cell
from assin_sts.studies.folder import JsonObject, Study
from assin_sts.studies.inputs import StudyInputs
from assin_sts.studies.progress import announce, fill, run_seconds
from assin_sts.text import normalisation
from assin_sts.text.pairs import NO_PAIRS
from assin_sts.training.run import assemble, prepare, train_network
from assin_sts.training.settings import Settings, choose_settings

SICK = "sick"
_SICK_SECONDS = 150
_SICK_CUT, _CLEARLY_DISSIMILAR = 3, 2


class Experiment(NamedTuple):
    """One cell of de Souza et al.'s table, or Cadamuro and Gruppo's experiment on SICK with each
    distance.
    """

    dataset: str
    vectors: str = ""
    with_features: bool = False

    @property
    def name(self) -> str:
        kind = "features" if self.with_features else "basic"
        return f"{self.dataset}.{Path(self.vectors).name}.{kind}" if self.vectors else self.dataset


@dataclass
class Reproduction:
    datasets: Sequence[str]
    vectors: Sequence[str]
    options: dict[str, Any]  # `seed` and `epochs`
    # For a data set or vectors: why its cells are empty.
    absent: dict[str, str] = field(default_factory=dict)

    @property
    def identity(self) -> JsonObject:
        return {"kind": "reproduction", "text_version": normalisation.VERSION, **self.options}

    def experiments(self) -> list[Experiment]:
        grid = [(d, v) for v in self.vectors for d in self.datasets if d != SICK]
        cells = [
            Experiment(d, v, with_features) for d, v in grid for with_features in (True, False)
        ]
        return cells + [Experiment(SICK)] * (SICK in self.datasets)

    def run(self, study: Study, workers: Workers) -> None:
        for name in self.vectors:
            self._look_for_vectors(name, study)
        seconds = {}
        for name in self.datasets:
            try:
                with quiet():
                    dataset = load_dataset(name)
                    if name == SICK and SICK not in study:
                        open_provider(None).checksums(["encoder"])
            except AssinError as error:
                self.absent[name] = COMMAND_LINE.say(error.message)
                continue
            seconds[name] = (
                _SICK_SECONDS
                if name == SICK
                else run_seconds(dataset, _settings(self.options), full=True)
            )
            if name != SICK and f"{name}.graph" not in study:
                study[f"{name}.graph"] = graph_sizes(_as_counted(dataset))
        for name, reason in self.absent.items():
            notice("cells_stay_empty", name=name, reason=reason)
        costs = {
            e: seconds[e.dataset]
            for e in self.experiments()
            if not self.absent.keys() & {e.dataset, e.vectors}
        }
        if not costs and not any(experiment.name in study for experiment in self.experiments()):
            raise AssinError("no_cell_has_data")
        announce(study, costs, workers)
        fill(study, _run, self.options | {"lookup_version": study.lookup_version}, costs, workers)

    def _look_for_vectors(self, name: str, study: Study) -> None:
        """The published vectors take gigabytes, so they are downloaded only when the user asks."""
        entry = DEFAULT_ENCODER if name == DISTILLED else name
        if name in (DISTILLED, *published_names()) and not find(entry_named(entry)):
            self.absent[name] = (
                f"These vectors are not at hand: run `assin-sts embeddings get {name}`."
            )
        elif Path(name).is_file():
            study.check("resources", {Path(name).name: sha256(Path(name))})


def plan(datasets: Sequence[str], vectors: Sequence[str], **options: Any) -> Reproduction:
    every = [*published.DATASETS, SICK]
    if unknown := [name for name in datasets if name not in (*every, "sample")]:
        raise unknown_name("unknown_paper_dataset", unknown[0], every)
    for name in vectors:
        open_provider(name)  # checks the name, and loads nothing
    vectors = [str(Path(name).absolute()) if Path(name).is_file() else name for name in vectors]
    return Reproduction(
        list(dict.fromkeys(datasets or every)),
        list(dict.fromkeys(vectors or published.VECTORS)),
        options,
    )


def _as_counted(dataset: Dataset) -> Dataset:
    """The published graphs have ASSIN 2's dev split, and not ASSIN 1's."""
    if not dataset.name.startswith("assin1"):
        return dataset
    dev = load_dataset("assin2").splits["dev"] if dataset.name == "assin1+2" else NO_PAIRS
    return replace(dataset, splits=dataset.splits | {"dev": dev})


def _settings(
    options: dict[str, Any], vectors: str | None = None, with_features: bool = True
) -> Settings:
    return choose_settings(
        "bilstm", embeddings=vectors, features="paper" if with_features else "none", **options
    )


def _run(options: dict[str, Any], experiment: Experiment) -> JsonObject:
    with quiet():
        if experiment.dataset == SICK:
            return _run_threshold_method(options)
        dataset = load_dataset(experiment.dataset)
        settings = _settings(options, experiment.vectors, experiment.with_features)
        inputs = StudyInputs.of(dataset, settings)
        return run_cell(inputs, Run(settings.features, settings.seed, full=True)) | {
            "gold": dataset.splits["test"].labels.tolist(),
            "resources": inputs.resources,
        }


def _run_threshold_method(options: dict[str, Any]) -> JsonObject:
    graded = load_dataset(SICK)
    settings = choose_settings(mode="threshold", features="none", cut=_SICK_CUT, **options)
    dataset = as_binary(graded, _SICK_CUT, settings.negatives, settings.seed)
    first, figures = prepare(dataset, settings), {}
    test, clear = dataset.splits["test"], graded.splits["test"].labels < _CLEARLY_DISSIMILAR
    for distance in ("minkowski", "euclidean", "manhattan"):
        # One setup, so that the texts are encoded once.
        setup = replace(
            first,
            settings=replace(settings, distance=distance),
            checkpoints=first.checkpoints / distance,
        )
        with locked(setup.checkpoints):
            model = assemble(*train_network(setup, dataset), dataset)
        called = model.columns(test)["similar"] == 1
        report = metrics.decision_report(called, test.labels == 1)
        figures[distance] = {
            "validation_accuracy": model.training["validation"]["accuracy"],
            "validation_loss": min(epoch["validation_loss"] for epoch in model.training["history"]),
            "test_accuracy": report["accuracy"],
            "false_match_rate": report["false_match_rate"],
            "clear_false_match_rate": float(called[clear].mean()),
        }
    shutil.rmtree(first.checkpoints, ignore_errors=True)
    return {"distances": figures}
