"""Train a model and save it."""

from dataclasses import dataclass, field
from pathlib import Path

from assin_sts.corpora.datasets import Dataset, FileOptions, load_for
from assin_sts.errors import AssinError
from assin_sts.models.architectures import network_class
from assin_sts.models.folder import check_destination
from assin_sts.models.handle import ModelHandle
from assin_sts.models.model import Model
from assin_sts.models.threshold.selection import Target
from assin_sts.runtime.notices import Notice, collected
from assin_sts.runtime.runs import new_run_path
from assin_sts.tables import Table
from assin_sts.training.folds import cross_validate
from assin_sts.training.run import train_model
from assin_sts.training.settings import Settings, architectures_where


@dataclass(frozen=True)
class TrainOptions:
    settings: Settings
    files: FileOptions = field(default_factory=FileOptions)
    out: Path | None = None
    teacher: Path | None = None
    target: Target = field(default_factory=Target)
    folds: int | None = None

    def __post_init__(self) -> None:
        if self.teacher and not network_class(self.settings.architecture).takes_teacher:
            others = architectures_where(lambda network: network.takes_teacher)
            raise AssinError("takes_no_teacher", name=self.settings.architecture, others=others)
        if self.target and self.settings.mode != "threshold":
            raise AssinError("target_needs_threshold_mode")


@dataclass(frozen=True)
class TrainResult:
    folder: Path
    model: Model
    dataset: Dataset
    notices: list[Notice]


def train(source: str | Table, options: TrainOptions) -> TrainResult:
    settings = options.settings
    with collected() as notices:
        dataset = load_for(settings.mode, source, options.files, settings.seed)
        folder = options.out or new_run_path(Path(dataset.name).stem, settings.architecture)
        check_destination(folder)
        teacher = ModelHandle(options.teacher, features=settings.features).model if options.teacher else None
        record = {}
        if options.folds is not None:
            record["cross_validation"] = cross_validate(dataset, settings, options.folds, teacher, options.target)
        model = train_model(dataset, settings, folder, teacher, options.target, record=record)
    return TrainResult(folder, model, dataset, notices)
