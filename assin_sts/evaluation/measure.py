"""Score a labelled split, and say how well the scores agree with its labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from assin_sts import __version__
from assin_sts.corpora.assin_xml import write_xml
from assin_sts.corpora.datasets import Dataset, related_corpora
from assin_sts.errors import AssinError, unknown_name
from assin_sts.evaluation import metrics
from assin_sts.evaluation.modes import report_for
from assin_sts.evaluation.predictions import Predictions
from assin_sts.models.model import Model, as_columns
from assin_sts.runtime.notices import warn
from assin_sts.tables import Cell, Table, write_output
from assin_sts.text.pairs import Pairs

_PROVIDER_SETTINGS = {
    "vectors": "embeddings",
    "encoder": "encoder",
    "cross_encoder": "cross_encoder",
}


@dataclass(frozen=True)
class Evaluation:
    split: str
    pairs: Pairs
    columns: dict[str, np.ndarray]  # the model's output for each pair
    report: dict[str, Any]
    signature: str  # a line with all that is needed to repeat the measurement
    classes: tuple[str, ...] = ()


def evaluate(
    model: Model,
    dataset: Dataset,
    split: str | None = None,
    scale_is_given: bool = False,
    cut: float | None = None,
) -> Evaluation:
    settings, mode = model.training["settings"], report_for(model)
    dataset = mode.labelled(model, dataset, cut)
    split = split or usual_split([model], dataset)
    warn_of_leaks(model, dataset, pairs := split_of(dataset, split))
    columns = mode.predict(model, pairs, dataset, scale_is_given)
    report = mode.figures(model, columns, pairs.labels, dataset.classes)
    signature = (
        f"data:{dataset.name}|split:{split}|pairs:{pairs.fingerprint()[:8]}|"
        f"trained:{model.training['dataset']}"
        f"|arch:{model.network.name}|features:{'+'.join(model.features.layout()) or 'none'}"
        + "".join(
            f"|{need}:{settings[key]}"
            for need, key in _PROVIDER_SETTINGS.items()
            if need in model.needs and settings.get(key)
        )
        + "".join(f"|{name}:{settings[name]}" for name in mode.signed_settings)
        + (
            f"|tuned:{'yes' if settings['tune'] else 'no'}|"
            f"epochs:{settings['epochs']}|seed:{settings['seed']}"
        )
        + (f"|seeds:{settings['seeds']}" if settings.get("seeds", 1) > 1 else "")
        + f"|version:{__version__}"
    )
    return Evaluation(split, pairs, columns, report, signature, dataset.classes)


def evaluate_predictions(
    predictions: Predictions, dataset: Dataset, split: str | None
) -> Evaluation:
    split = split or usual_split([predictions], dataset)
    pairs = split_of(dataset, split)
    values = predictions.of(pairs, dataset.classes)
    signature = (
        f"data:{dataset.name}|split:{split}|pairs:{pairs.fingerprint()[:8]}|version:{__version__}"
    )
    return Evaluation(
        split, pairs, {}, metrics.report(values, pairs.labels, bool(dataset.classes)), signature
    )


def warn_of_leaks(model: Model, dataset: Dataset, pairs: Pairs) -> None:
    if seen := int(model.has_seen(pairs).sum()):
        warn("pairs_seen", seen=seen, pairs=len(pairs))
    for trained in (model.training["dataset"], *model.training.get("started_from", ())):
        if related_corpora(trained, dataset.name):
            warn("related_corpora", trained=trained, dataset=dataset.name)


def usual_split(systems: Sequence[Model | Predictions], dataset: Dataset) -> str:
    """The test split.

    For a file with no splits, all its pairs, unless a system was trained or measured on a part.
    """

    def needs_test(system: Model | Predictions) -> bool:
        if isinstance(system, Predictions):
            return len(system) == len(dataset.splits["test"])
        return bool(dataset.checksum == system.training["dataset_checksum"])

    return "test" if not dataset.split_by_seed or any(map(needs_test, systems)) else "all"


def split_of(dataset: Dataset, split: str) -> Pairs:
    if split not in (*dataset.splits, "all"):
        raise unknown_name("unknown_choice", split, [*dataset.splits, "all"])
    pairs = dataset.everything() if split == "all" else dataset.splits[split]
    pairs = pairs.take(dataset.file_order(pairs)) if split == "all" else pairs
    if not len(pairs):
        raise AssinError("empty_split", dataset=dataset.name, split=split)
    return pairs


def write_predictions(evaluation: Evaluation, dataset: Dataset, path: Path) -> None:
    order = dataset.file_order(evaluation.pairs)
    pairs, columns = (
        evaluation.pairs.take(order),
        {name: values[order] for name, values in evaluation.columns.items()},
    )
    if path.suffix.lower() == ".xml":
        if evaluation.classes:
            return write_xml(pairs, "entailment", columns["entailment"], path)
        scores = columns["score" if "score" in columns else "probability"]
        return write_xml(pairs, "similarity", (f"{score:.4f}" for score in scores), path)
    labels = (
        [evaluation.classes[int(y)] for y in pairs.labels]
        if evaluation.classes
        else pairs.labels.tolist()
    )
    rows: list[list[Cell]] = [
        [n, *texts, y] for n, texts, y in zip(pairs.ids, pairs, labels, strict=True)
    ]
    table = Table(["id", "text_a", "text_b", "label"], rows, dialect=dataset.dialect)
    write_output([table.with_columns(as_columns(columns))], path)
