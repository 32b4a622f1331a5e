"""Measure a model against labelled pairs."""

from dataclasses import dataclass, field
from pathlib import Path

from assin_sts.corpora.datasets import Dataset, FileOptions, load_dataset
from assin_sts.errors import AssinError
from assin_sts.evaluation import measure, plots
from assin_sts.evaluation.baselines import baseline_scores
from assin_sts.evaluation.metrics import pearson_report
from assin_sts.models.model import Model
from assin_sts.runtime.notices import Notice, collected, notice
from assin_sts.tables import check_output


@dataclass(frozen=True)
class EvaluateOptions:
    model: Model
    files: FileOptions = field(default_factory=FileOptions)
    split: str | None = None
    cut: float | None = None
    baselines: bool = False
    out: Path | None = None
    plot: Path | None = None

    def __post_init__(self) -> None:
        if self.plot and self.plot.suffix.lower() not in plots.FORMATS:
            raise AssinError("plot_format", formats=list(plots.FORMATS))
        if (self.plot or self.cut is not None) and self.model.graded:
            raise AssinError("plot_needs_threshold_model")


@dataclass(frozen=True)
class EvaluateResult:
    dataset: str
    split: str
    figures: dict[str, float | None]  # the ends of a figure's interval have `_low` and `_high` after its name
    signature: str
    notices: list[Notice]


def evaluate(dataset: str | Dataset, options: EvaluateOptions) -> EvaluateResult:
    model, files = options.model, options.files
    with collected() as notices:
        if isinstance(dataset, str):
            if options.out:
                check_output(options.out, [Path(dataset), files.dev, files.test], also=[".xml"])
            dataset = load_dataset(dataset, files, model.training["settings"]["seed"], matches=not model.graded)
        found = measure.evaluate(model, dataset, options.split, files.scale is not None, options.cut)
        figures, labels = dict(found.report), found.pairs.labels
        if options.plot:
            title = f"{dataset.name}, {found.split}"
            plots.plot_reliability(found.columns["probability"], labels == 1, title, options.plot)
        if options.out:
            measure.write_predictions(found, dataset, options.out)
            notice("predictions_written", path=options.out)
        if options.baselines:
            for name, scores in baseline_scores(found.pairs, dataset.splits["train"].texts).items():
                figures |= pearson_report(f"{name}_pearson", scores, labels)
    return EvaluateResult(dataset.name, found.split, figures, found.signature, notices)
