"""Train, evaluate, ablate, compare and diagnose."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

import pandas as pd

from assin_sts.api.frames import as_frame, as_table, from_table, is_frame
from assin_sts.api.scorer import Folder, ModelLike, Scorer, Task, handle_of, load, optional_path
from assin_sts.corpora.datasets import FileOptions
from assin_sts.corpora.pair_files import Layout
from assin_sts.errors import AssinError, unknown_name
from assin_sts.evaluation.baselines import Baseline
from assin_sts.evaluation.predictions import Predictions
from assin_sts.features.registry import Features
from assin_sts.tables import ReadOptions, Table
from assin_sts.workflows import compare as compare_workflow
from assin_sts.workflows import evaluate as evaluate_workflow

DatasetLike: TypeAlias = Folder | pd.DataFrame | Iterable[tuple[str, str, float | str]]
SystemLike: TypeAlias = ModelLike | pd.DataFrame | Iterable[float | str]
_LAYOUT, _READING = (
    ("text_a", "text_b", "label"),
    ("encoding", "separator", "decimal", "sheet", "no_header"),
)


def _source(dataset: DatasetLike) -> str | Table:
    if isinstance(dataset, str | os.PathLike):
        return os.fspath(dataset)
    return as_table(as_frame(dataset, "dataset", ["text_a", "text_b", "label"]), "dataset")


def _sources(datasets: Any) -> list[str | Table]:
    """A list of rows is one data set."""
    is_list = isinstance(datasets, list | tuple) and len(datasets) > 0
    are_several = is_list and all(
        isinstance(one, str | os.PathLike) or is_frame(one) for one in datasets
    )
    return list(map(_source, datasets if are_several else [datasets]))


def _files(options: dict[str, Any]) -> FileOptions:
    known = (*_LAYOUT, *_READING, "dev", "test", "scale")
    if unknown := sorted(options.keys() - known):
        raise unknown_name("unknown_choice", unknown[0], known)
    reading = ReadOptions(**{name: options.get(name) for name in _READING})
    layout = Layout(reading=reading, **{name: options.get(name) for name in _LAYOUT})
    return FileOptions(
        layout,
        optional_path(options.get("dev")),
        optional_path(options.get("test")),
        options.get("scale"),
    )


def _asked(given: dict[str, Any]) -> dict[str, Any]:
    """A function's keywords, as the command line gives them."""
    return {
        "architecture" if name == "arch" else name: os.fspath(value)
        if isinstance(value, os.PathLike) and name != "features"
        else value
        for name, value in given.items()
    }


def _system(system: SystemLike, name: str, features: Features) -> compare_workflow.System:
    if system is None or isinstance(system, Scorer):
        return handle_of(system).model
    if isinstance(system, str | os.PathLike):
        return compare_workflow.open_system(Path(system), features)
    return Predictions(as_table(as_frame(system, name, ["prediction"]), name))


def train(
    dataset: DatasetLike,
    out: Folder | None = None,
    *,
    arch: str | None = None,
    mode: Literal["regression", "threshold"] = "regression",
    features: Features | None = None,
    embeddings: Folder | None = None,
    encoder: Folder | None = None,
    epochs: int | None = None,
    scale: tuple[float, float] | None = None,
    seed: int = 0,
    tune: bool | None = None,
    teacher: Folder | None = None,
    ignore_case: bool = False,
    patience: int | None = None,
    distance: Literal["manhattan", "euclidean", "minkowski"] | None = None,
    cut: float | None = None,
    negatives: Literal["random", "near"] | None = None,
    text_a: str | None = None,
    text_b: str | None = None,
    label: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    no_header: bool | None = None,
    task: Task = "similarity",
    learning_rate: float | None = None,
    batch_size: int | None = None,
    units: int | None = None,
    dropout: float | None = None,
    folds: int | None = None,
    start_from: Folder | None = None,
    seeds: int | None = None,
    cross_encoder: Folder | None = None,
) -> Scorer:
    """Train as `assin-sts train` does, and save the model in `out`, or else under runs/."""
    given = dict(locals())
    from assin_sts.workflows import train as train_workflow

    files = _files({name: given.pop(name) for name in (*_LAYOUT, *_READING, "scale")})
    paths: dict[str, Any] = {
        name: optional_path(given.pop(name)) for name in ("out", "teacher", "start_from")
    }
    del given["dataset"], given["folds"]
    options = train_workflow.TrainOptions(_asked(given), files, folds=folds, **paths)
    return load(train_workflow.train(_source(dataset), options).folder, features=options.features)


def evaluate(
    dataset: DatasetLike,
    *,
    model: ModelLike = None,
    predictions: SystemLike = None,
    split: str | None = None,
    task: Task | None = None,
    features: Features = (),
    baselines: bool = False,
    cut: float | None = None,
    out: Folder | None = None,
    plot: Folder | None = None,
    **files: Any,
) -> pd.DataFrame:
    """One row, with the figures of `assin-sts evaluate --json`. Its `attrs` have the signature."""
    if model is not None and predictions is not None:
        raise AssinError("model_or_predictions")
    if model is predictions is None:
        system: compare_workflow.System = handle_of(None, task).model
    else:
        system = _system(model if predictions is None else predictions, "predictions", features)
    if isinstance(system, Baseline):
        raise AssinError("evaluate_takes_no_baseline")
    paths = optional_path(out), optional_path(plot)
    result = evaluate_workflow.evaluate(
        _source(dataset),
        evaluate_workflow.EvaluateOptions(
            system, _files(files), split, cut, baselines, *paths, task
        ),
    )
    frame = pd.DataFrame([{"dataset": result.dataset, "split": result.split, **result.figures}])
    frame.attrs["signature"] = result.signature
    return frame


def ablate(
    dataset: DatasetLike = "assin2",
    out: Folder | None = None,
    *,
    features: Features | None = None,
    cells: Sequence[Features] = (),
    task: Task = "similarity",
    arch: str = "bilstm",
    embeddings: Folder | None = None,
    encoder: Folder | None = None,
    full: bool = False,
    leave_one_out: bool = False,
    by_column: bool = False,
    reference: Features | None = None,
    seeds: int = 3,
    seed: int = 0,
    epochs: int | None = None,
    scheduler: str | None = None,
    **files: Any,
) -> pd.DataFrame:
    """A row for each cell, as in the study's results.csv. Its `attrs` have the study's folder."""
    given = dict(locals())
    from assin_sts.workflows import ablate as ablate_workflow

    del given["dataset"]
    given["cells"] = [cells] if isinstance(cells, str) else cells
    converted: dict[str, Any] = {"out": optional_path(out), "files": _files(files)}
    options = ablate_workflow.AblateOptions(**_asked(given) | converted)
    result = ablate_workflow.ablate(_source(dataset), options)
    frame = from_table(result.figures)
    frame.attrs["folder"] = result.folder
    return frame


class Comparison(NamedTuple):
    systems: pd.DataFrame
    comparisons: pd.DataFrame

    def __repr__(self) -> str:
        return "\n\n".join(frame.round(4).to_string(index=False) for frame in self)

    def _repr_html_(self) -> str:
        return "".join(frame.round(4).to_html(index=False) for frame in self)


def compare(
    dataset: DatasetLike | Sequence[DatasetLike],
    systems: Iterable[SystemLike] | Mapping[str, SystemLike],
    *,
    split: str | None = None,
    task: Task | None = None,
    features: Features = (),
    out: Folder | None = None,
    **files: Any,
) -> Comparison:
    """A system is a model, a baseline's name, or predictions in a file, a DataFrame or a list.

    A dict gives the systems their names. `dataset` may be a list of names, paths or DataFrames.
    """
    if isinstance(systems, str | os.PathLike | Scorer) or is_frame(systems):
        raise AssinError("too_few_systems")
    options = compare_workflow.CompareOptions(_files(files), split, task, optional_path(out))
    result = compare_workflow.compare(_sources(dataset), _systems(systems, features), options)
    return Comparison(pd.DataFrame(result.systems), pd.DataFrame(result.comparisons))


class Diagnosis(NamedTuple):
    slices: pd.DataFrame  # a row for each slice and each system
    pairs: pd.DataFrame


def diagnose(
    dataset: DatasetLike | None = None,
    systems: Iterable[SystemLike] | Mapping[str, SystemLike] = (None,),
    *,
    triples: Folder | pd.DataFrame | None = None,
    slices: Sequence[str | Callable[[str, str], Any]] = (),
    split: str | None = None,
    task: Task | None = None,
    features: Features = (),
    out: Folder | None = None,
    **files: Any,
) -> Diagnosis:
    """As `assin-sts diagnose`. The systems are given as to `compare`, and one is enough."""
    from assin_sts.workflows import diagnose as job

    is_file = triples is None or isinstance(triples, str | os.PathLike)
    options = job.DiagnoseOptions(
        _files(files),
        split,
        task,
        optional_path(out),
        dataset=None if dataset is None else _source(dataset),
        triples=optional_path(triples)
        if is_file
        else as_table(as_frame(triples, "triples", ()), "triples"),
        slices=[slices] if isinstance(slices, str) or callable(slices) else slices,
    )
    listed = (
        [systems]
        if isinstance(systems, str | os.PathLike | Scorer) or is_frame(systems)
        else systems
    )
    found = job.diagnose(_systems(listed, features), options)
    rows = [
        {
            **{key: value for key, value in one.items() if key != "systems"},
            "system": name,
            **figures,
        }
        for one in found.slices
        for name, figures in one["systems"].items()
    ]
    return Diagnosis(pd.DataFrame(rows), from_table(found.pairs))


def _systems(systems: Any, features: Features) -> dict[str, compare_workflow.System]:
    if not isinstance(systems, Mapping):
        listed = list(systems)
        names = compare_workflow.distinct_names(list(map(_name_of, listed)))
        systems = dict(zip(names, listed, strict=True))
    return {str(name): _system(system, str(name), features) for name, system in systems.items()}


def _name_of(system: SystemLike) -> str:
    if system is None or isinstance(system, Scorer):
        return system.folder.name if system and system.folder else "default"
    return os.fspath(system) if isinstance(system, str | os.PathLike) else "predictions"
