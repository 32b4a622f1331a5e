"""Scorers on pairs that they did not learn from: `python -m benchmarks.held_out
OUT_OF_DOMAIN_FOLDER MODEL...`.

No test split is read, so these figures may decide between two scorers. Each model runs in int8.
"""

import sys
from pathlib import Path

import numpy as np

from assin_sts.corpora.datasets import load_dataset, sts_benchmark
from assin_sts.corpora.pair_files import Layout, read_labelled
from assin_sts.corpora.splits import training_and_validation
from assin_sts.evaluation.metrics import pearson, spearman
from assin_sts.models.folder import load_model
from assin_sts.models.handle import model_folder
from assin_sts.models.model import Model
from recipes.scorers.corpus import labelled_corpus


def held_out_figures(model: Model) -> dict[str, float]:
    """Pearson. The pairs of ASSIN are those that the recipes of the shipped scorers hold out."""
    corpus = labelled_corpus()
    pairs = training_and_validation(corpus.name, corpus.splits, seed=0)[1]
    scores, stsb = model.score(pairs), sts_benchmark(with_test=False)["dev"]
    rows = {
        n: np.isin(pairs.keys(), load_dataset(n).everything().keys())
        for n in ("assin1", "assin2", "assin1+2")
    }
    figures = {name: pearson(scores[own], pairs.labels[own]) for name, own in rows.items()}
    return figures | {"stsb-pt dev": pearson(model.score(stsb), stsb.labels)}


def other_domains(model: Model, folder: Path) -> dict[str, float]:
    """Spearman, on each file of labelled pairs in the folder."""
    sets = {path.stem: read_labelled(path, Layout()).pairs for path in sorted(folder.glob("*.csv"))}
    figures = {name: spearman(model.score(pairs), pairs.labels) for name, pairs in sets.items()}
    return figures | {"mean": float(np.mean(list(figures.values())))}


if __name__ == "__main__":
    for name in sys.argv[2:]:
        model = load_model(model_folder(Path(name)), int8=True)
        figures = held_out_figures(model) | other_domains(model, Path(sys.argv[1]))
        print(name, *(f"{key} {value:.4f}" for key, value in figures.items()), sep="\n  ")
