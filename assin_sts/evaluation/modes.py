"""How a model is measured in each mode: against graded labels, yes-or-no labels, or entailment
classes.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from assin_sts.corpora.binary import as_binary
from assin_sts.corpora.datasets import DATASETS, Dataset, with_classes
from assin_sts.evaluation import metrics
from assin_sts.evaluation.plots import plot_distances, plot_reliability
from assin_sts.models.entailment import EntailmentModel
from assin_sts.models.model import Model
from assin_sts.models.threshold.model import ThresholdModel
from assin_sts.runtime.notices import notice
from assin_sts.text.pairs import Pairs

Columns = dict[str, np.ndarray]
Figures = dict[str, float | None]


class RegressionReport:
    signed_settings: tuple[str, ...] = ()  # the settings that only this mode puts in a signature

    def labelled(self, model: Model, dataset: Dataset, cut: float | None) -> Dataset:
        """The data set with the kind of label that the model predicts."""
        return dataset

    def predict(
        self, model: Model, pairs: Pairs, dataset: Dataset, scale_is_given: bool
    ) -> Columns:
        (low, high), (bottom, top), scores = model.scale, dataset.scale, model.score(pairs)
        # A file's scale is only a guess from its labels, so it is used only if they do not fit the
        # model's scale.
        if model.scale != dataset.scale and (
            scale_is_given or dataset.name in DATASETS or bottom < low or top > high
        ):
            notice("scores_rescaled", low=low, high=high, bottom=bottom, top=top)
            scores = bottom + (scores - low) * (top - bottom) / (high - low)
        return {"score": scores}

    def figures(
        self, model: Model, columns: Columns, labels: np.ndarray, classes: Sequence[str]
    ) -> Figures:
        return metrics.report(columns["score"], labels, are_classes=False)

    def validation_figures(self, model: Model, validation: Pairs) -> Figures:
        """What the model folder records. The validation labels run from 0 to 1."""
        return metrics.regression_report(model.score(validation), model.on_scale(validation.labels))

    def plot_training(self, model: Model, folder: Path) -> None:
        """A regression model's folder has no plots."""


class ThresholdReport:
    signed_settings = ("distance",)

    def labelled(self, model: ThresholdModel, dataset: Dataset, cut: float | None) -> Dataset:
        settings = model.training["settings"]
        return as_binary(
            dataset,
            settings["cut"] if cut is None else cut,
            settings["negatives"],
            settings["seed"],
        )

    def predict(
        self, model: ThresholdModel, pairs: Pairs, dataset: Dataset, scale_is_given: bool
    ) -> Columns:
        return model.columns(pairs)

    def figures(
        self, model: ThresholdModel, columns: Columns, labels: np.ndarray, classes: Sequence[str]
    ) -> Figures:
        return metrics.decision_report(columns["similar"] == 1, labels == 1) | {
            "threshold": model.threshold,
            "calibration_error": metrics.calibration_error(columns["probability"], labels == 1),
        }

    def validation_figures(self, model: ThresholdModel, validation: Pairs) -> Figures:
        distances, similar = model.recorded("held_out")
        return metrics.decision_report(distances < model.threshold, similar)

    def plot_training(self, model: ThresholdModel, folder: Path) -> None:
        distances, similar = model.recorded("held_out")
        plot_distances(*model.recorded("training"), model.threshold, folder / "distances.png")
        plot_reliability(
            model.on_scale(distances), similar, "Held-out pairs", folder / "reliability.png"
        )


class EntailmentReport:
    signed_settings = ()

    def labelled(self, model: EntailmentModel, dataset: Dataset, cut: float | None) -> Dataset:
        if set(dataset.classes) - set(model.classes):
            notice("classes_mapped", labels=list(dataset.classes), classes=list(model.classes))
        return with_classes(dataset, model.shared_classes(dataset.classes))

    def predict(
        self, model: EntailmentModel, pairs: Pairs, dataset: Dataset, scale_is_given: bool
    ) -> Columns:
        return model.columns(pairs, dataset.classes)

    def figures(
        self, model: EntailmentModel, columns: Columns, labels: np.ndarray, classes: Sequence[str]
    ) -> Figures:
        return metrics.class_report(
            np.array(list(map(classes.index, columns["entailment"]))), labels
        )

    def validation_figures(self, model: EntailmentModel, validation: Pairs) -> Figures:
        return self.figures(model, model.columns(validation), validation.labels, model.classes)

    def plot_training(self, model: EntailmentModel, folder: Path) -> None:
        """An entailment model's folder has no plots."""


def report_for(model: Model) -> Any:
    return {
        "regression": RegressionReport,
        "threshold": ThresholdReport,
        "entailment": EntailmentReport,
    }[model.mode]()
