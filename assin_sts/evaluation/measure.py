"""Score a labelled split, and say how well the scores agree with its labels."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from assin_sts import __version__
from assin_sts.corpora.assin_xml import write_xml
from assin_sts.corpora.datasets import Dataset, related_corpora
from assin_sts.errors import AssinError
from assin_sts.evaluation.modes import report_for
from assin_sts.models.model import Model, as_columns
from assin_sts.runtime.notices import warn
from assin_sts.tables import Cell, Table, write_table
from assin_sts.text.pairs import Pairs

_PROVIDER_SETTINGS = {"vectors": "embeddings", "encoder": "encoder"}


@dataclass(frozen=True)
class Evaluation:
    split: str
    pairs: Pairs
    columns: dict[str, np.ndarray]  # the model's output for each pair
    report: dict[str, Any]
    signature: str  # a line with all that is needed to repeat the measurement


def evaluate(
    model: Model, dataset: Dataset, split: str | None = None, scale_is_given: bool = False, cut: float | None = None
) -> Evaluation:
    settings, mode = model.training["settings"], report_for(model)
    dataset = mode.labelled(model, dataset, cut)
    split, pairs = _choose(model, dataset, split)
    if seen := int(model.has_seen(pairs).sum()):
        warn("pairs_seen", seen=seen, pairs=len(pairs))
    if related_corpora(model.training["dataset"], dataset.name):
        warn("related_corpora", trained=model.training["dataset"], dataset=dataset.name)
    columns = mode.predict(model, pairs, dataset, scale_is_given)
    report = mode.figures(model, columns, pairs.labels)
    signature = (
        f"data:{dataset.name}|split:{split}|pairs:{pairs.fingerprint()[:8]}|trained:{model.training['dataset']}"
        f"|arch:{model.network.name}|features:{'+'.join(model.features.layout()) or 'none'}"
        + "".join(f"|{need}:{settings[key]}" for need, key in _PROVIDER_SETTINGS.items() if need in model.needs)
        + "".join(f"|{name}:{settings[name]}" for name in mode.signed_settings)
        + f"|tuned:{'yes' if settings['tune'] else 'no'}|epochs:{settings['epochs']}|seed:{settings['seed']}"
        + f"|version:{__version__}"
    )
    return Evaluation(split, pairs, columns, report, signature)


def _choose(model: Model, dataset: Dataset, split: str | None) -> tuple[str, Pairs]:
    if split is None:
        another_file = dataset.split_by_seed and dataset.checksum != model.training["dataset_checksum"]
        split = "all" if another_file else "test"
    pairs = dataset.everything() if split == "all" else dataset.splits[split]
    if not len(pairs):
        raise AssinError("empty_split", dataset=dataset.name, split=split)
    return split, pairs


def write_predictions(evaluation: Evaluation, dataset: Dataset, path: Path) -> None:
    order = dataset.file_order(evaluation.pairs)
    pairs, columns = evaluation.pairs.take(order), {name: values[order] for name, values in evaluation.columns.items()}
    if path.suffix.lower() == ".xml":
        write_xml(pairs, columns["score" if "score" in columns else "probability"], path)
        return
    rows: list[list[Cell]] = [
        [n, *texts, y] for n, texts, y in zip(pairs.ids, pairs, pairs.labels.tolist(), strict=True)
    ]
    table = Table(["id", "text_a", "text_b", "label"], rows, dialect=dataset.dialect)
    write_table(table.with_columns(as_columns(columns)), path)
