"""The feature table that `features build` writes: see docs/formats.md."""

from pathlib import Path
from typing import Any

from assin_sts import __version__
from assin_sts.corpora.datasets import Dataset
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
FORMAT_VERSION = 1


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


def write_feature_table(
    dataset: Dataset,
    features: FeatureSet,
    path: Path,
    seed: int,
    graph_includes_test: bool,
    workers: Workers,
) -> dict[str, Any]:
    """Write the table, and beside it a record of how it was made, which is also returned."""
    if not features.groups:
        raise AssinError("table_needs_group")
    train, test, pairs = fitting_pairs(dataset), dataset.splits["test"], dataset.everything()
    if not len(train):
        raise AssinError("no_training_pairs", dataset=dataset.name)
    resources = features.gather()
    values = fit_and_compute(
        features, train, test, pairs.texts if graph_includes_test else (), workers
    )
    splits = [name for name, part in dataset.splits.items() for _ in range(len(part))]
    rows: list[list[Cell]] = [
        [name, split, *texts, label, *as_cells(row, 8)]
        for name, split, texts, label, row in zip(
            pairs.ids, splits, pairs, pairs.labels.tolist(), values, strict=True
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
        "graph_includes_test": graph_includes_test,
        "graph": {},
        "coverage": {
            name: coverage(features, part.texts)
            for name, part in (("train", train), ("test", test))
        },
    }
    if any(isinstance(group, GraphGroup) for group in features.groups):
        about["graph"] = graph_sizes(dataset)
    header = ["id", "split", "text_a", "text_b", "label", *features.columns]
    write_output([Table(header, [rows[row] for row in dataset.file_order(pairs)])], path)
    write_json(about_path(path), about)
    return about
