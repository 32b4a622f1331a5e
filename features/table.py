"""The feature table that `features build` writes: see docs/formats.md."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from assin_sts import __version__
from assin_sts.corpora.datasets import Dataset
from assin_sts.corpora.splits import training_and_validation
from assin_sts.embeddings.sources import open_provider
from assin_sts.errors import AssinError
from assin_sts.features.build import coverage, fit_and_compute
from assin_sts.features.feature_set import FeatureSet
from assin_sts.features.graph import GraphGroup, token_graph
from assin_sts.runtime.atomic import write_json
from assin_sts.runtime.workers import Workers
from assin_sts.tables import Cell, Table, as_cells, write_output
from assin_sts.text import normalisation
from assin_sts.text.pairs import Pairs

FORMAT = "assin-sts features"
FORMAT_VERSION = 2


def fitting_pairs(dataset: Dataset) -> Pairs:
    """As in the paper, the training side includes the development split."""
    return Pairs.joined([dataset.splits["train"], dataset.splits["dev"]])


def graph_sizes(dataset: Dataset) -> dict[str, dict[str, int]]:
    parts = {
        "train": fitting_pairs(dataset),
        "test": dataset.splits["test"],
        "both": dataset.everything(),
    }
    graphs = ((name, token_graph(tuple(pairs.texts))) for name, pairs in parts.items())
    return {
        name: {"nodes": graph.number_of_nodes(), "edges": graph.number_of_edges()}
        for name, graph in graphs
    }


def about_path(table: Path) -> Path:
    return table.with_name(f"{table.name}.json")


def _unique_ids(ids: list[str], splits: list[str]) -> list[str]:
    """The corpus's own ids, if they are unique. Else `train-7`, and for a repeat, `train-7.2`."""
    if len(set(ids)) == len(ids):
        return ids
    uses, found = Counter[str](), []
    for name in map("{}-{}".format, splits, ids):
        uses[name] += 1
        found.append(name if uses[name] == 1 else f"{name}.{uses[name]}")
    return found


@dataclass(frozen=True)
class TableOptions:
    embeddings: str | None = None
    encoder: str | None = None
    seed: int = 0
    graph_includes_test: bool = False
    published_splits: bool = False


def write_feature_table(
    published: Dataset, groups: Sequence[str], path: Path, options: TableOptions, workers: Workers
) -> dict[str, Any]:
    """Write the table, and beside it a record of how it was made, which is also returned."""
    if not groups:
        raise AssinError("table_needs_group")
    if not len(train := fitting_pairs(published)):
        raise AssinError("no_training_pairs", dataset=published.name)
    dataset, seed, test = published, options.seed, published.splits["test"]
    if not options.published_splits:
        train, dev = training_and_validation(dataset.name, dataset.splits, seed, fewest=1)
        dataset = replace(dataset, splits={"train": train, "dev": dev, "test": test})
    pairs = dataset.everything()
    provider = open_provider(options.embeddings, options.encoder, texts=train.texts, seed=seed)
    features = FeatureSet(groups, provider)
    resources = features.gather()
    graph_texts = pairs.texts if options.graph_includes_test else ()
    values = fit_and_compute(
        features, train, pairs.take(slice(len(train), None)), graph_texts, workers
    )
    splits = [name for name, part in dataset.splits.items() for _ in range(len(part))]
    rows: list[list[Cell]] = [
        [name, split, *texts, label, *as_cells(row, 8)]
        for name, split, texts, label, row in zip(
            _unique_ids(pairs.ids, splits),
            splits,
            pairs,
            pairs.labels.tolist(),
            values,
            strict=True,
        )
    ]
    about: dict[str, Any] = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "written_by": __version__,
        "text_version": normalisation.VERSION,
        "lookup_version": features.provider.lookup_version,
        "dataset": dataset.name,
        "pairs": len(pairs),
        "seed": seed,
        "features": features.layout(),
        "resources": resources,
        "graph_includes_test": options.graph_includes_test,
        "splits": "published" if options.published_splits else "clean",
        "graph": {},
        "coverage": {
            name: coverage(features, part.texts)
            for name, part in (("train", train), ("test", test))
        },
    }
    if any(isinstance(group, GraphGroup) for group in features.groups):
        about["graph"] = graph_sizes(published)
    header = ["id", "split", "text_a", "text_b", "label", *features.columns]
    write_output([Table(header, [rows[row] for row in dataset.file_order(pairs)])], path)
    write_json(about_path(path), about)
    return about
