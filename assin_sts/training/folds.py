"""Cross-validation, for a data set that is too small for one held-out split to be trusted."""

from dataclasses import replace
from typing import Any

import numpy as np

from assin_sts.corpora.datasets import Dataset
from assin_sts.corpora.splits import folds_of
from assin_sts.errors import AssinError
from assin_sts.evaluation.modes import report_for
from assin_sts.models.model import Model
from assin_sts.models.threshold.selection import Target
from assin_sts.runtime.notices import notice, quiet
from assin_sts.text.pairs import NO_PAIRS, Pairs
from assin_sts.training.run import train_model
from assin_sts.training.settings import Settings


def cross_validate(
    dataset: Dataset, settings: Settings, folds: int, teacher: Model | None, target: Target
) -> dict[str, Any]:
    """Give the figures of all the held-out predictions together, and those of each fold.

    Each fold's model is trained from the start, with its own vectors, features and validation
    pairs. A test split that the user or the publisher set aside takes no part.
    """
    pairs = (
        dataset.everything()
        if dataset.split_by_seed
        else Pairs.joined([dataset.splits["train"], dataset.splits["dev"]])
    )
    if not 2 <= folds <= len(set(pairs.keys().tolist())):
        raise AssinError("folds_out_of_range", folds=folds, pairs=len(set(pairs.keys().tolist())))
    fold, columns, labels, each = folds_of(pairs, folds, settings.seed), [], [], []
    for number in range(folds):
        notice("fold_starts", number=number + 1, folds=folds)
        splits = {
            "train": pairs.take(fold != number),
            "dev": NO_PAIRS,
            "test": pairs.take(fold == number),
        }
        with quiet():
            model = train_model(replace(dataset, splits=splits), settings, None, teacher, target)
            report = report_for(model)
            test = report.labelled(model, replace(dataset, splits=splits), None).splits["test"]
        columns.append(model.columns(test))
        labels.append(test.labels)
        each.append(report.figures(model, columns[-1], test.labels, model.classes))
    joined = {name: np.concatenate([part[name] for part in columns]) for name in columns[0]}
    figures = report.figures(model, joined, np.concatenate(labels), model.classes)
    figures.pop("threshold", None)  # each fold has its own
    return {"folds": folds, "figures": figures, "by_fold": each}
