"""Measure a model, or a file of predictions, against labelled pairs."""

from dataclasses import dataclass, field
from pathlib import Path

from assin_sts.corpora.datasets import Dataset, FileOptions, load_dataset, load_for
from assin_sts.errors import AssinError
from assin_sts.evaluation import measure, plots
from assin_sts.evaluation.baselines import BASELINES
from assin_sts.evaluation.metrics import pearson_report
from assin_sts.evaluation.predictions import Predictions
from assin_sts.messages import Option
from assin_sts.models.model import Model
from assin_sts.runtime.notices import notice
from assin_sts.tables import Table, check_output


@dataclass(frozen=True)
class EvaluateOptions:
    model: Model | Predictions
    files: FileOptions = field(default_factory=FileOptions)
    split: str | None = None
    cut: float | None = None
    baselines: bool = False
    out: Path | None = None
    plot: Path | None = None
    task: str | None = None  # None is the task of the model or of the predictions

    def __post_init__(self) -> None:
        if isinstance(self.model, Predictions):
            for name in ("cut", "out", "plot"):
                if getattr(self, name) is not None:
                    raise AssinError("needs_a_model", option=Option(name))
            return
        self.model.check_task(self.task)
        if self.plot and self.plot.suffix.lower() not in plots.FORMATS:
            raise AssinError("plot_format", formats=list(plots.FORMATS))
        if (self.plot or self.cut is not None) and self.model.graded:
            raise AssinError("plot_needs_threshold_model")


@dataclass(frozen=True)
class EvaluateResult:
    dataset: str
    split: str
    # The ends of a figure's interval have `_low` and `_high` after its name.
    figures: dict[str, float | None]
    signature: str


def evaluate(dataset: str | Table | Dataset, options: EvaluateOptions) -> EvaluateResult:
    model, files = options.model, options.files
    if options.baselines and (options.task or model.task) == "entailment":
        raise AssinError("baselines_need_similarity")
    if isinstance(dataset, str) and options.out:
        check_output(options.out, [Path(dataset), files.dev, files.test], also=[".xml"])
    if isinstance(model, Predictions):
        if not isinstance(dataset, Dataset):
            dataset = load_dataset(dataset, files, task=options.task or model.task)
        found = measure.evaluate_predictions(model, dataset, options.split)
    else:
        if not isinstance(dataset, Dataset):
            dataset = load_for(model.mode, dataset, files, model.training["settings"]["seed"])
        found = measure.evaluate(
            model, dataset, options.split, files.scale is not None, options.cut
        )
    figures, labels = dict(found.report), found.pairs.labels
    if options.plot:
        title = f"{dataset.name}, {found.split}"
        plots.plot_reliability(found.columns["probability"], labels == 1, title, options.plot)
    if options.out:
        measure.write_predictions(found, dataset, options.out)
        notice("predictions_written", path=options.out)
    if options.baselines:
        for name, baseline in (
            ("tfidf", BASELINES["tfidf"]),
            ("untuned_encoder", BASELINES["minilm"]),
        ):
            scores = baseline.scores(found.pairs, dataset)
            figures |= pearson_report(f"{name}_pearson", scores, labels)
    return EvaluateResult(dataset.name, found.split, figures, found.signature)
