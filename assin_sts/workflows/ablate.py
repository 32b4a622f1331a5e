"""Find which feature groups help."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from assin_sts.corpora.datasets import FileOptions, load_dataset
from assin_sts.features.registry import Features
from assin_sts.runtime.notices import notice
from assin_sts.runtime.runs import new_run_path
from assin_sts.runtime.workers import open_workers
from assin_sts.studies.ablation import plan
from assin_sts.studies.ablation_report import report
from assin_sts.studies.folder import open_study, unfinished_beside
from assin_sts.studies.result_table import ResultTable
from assin_sts.tables import Table


@dataclass(frozen=True)
class AblateOptions:
    features: Features | None = None
    cells: Sequence[Features] = ()
    task: str = "similarity"
    architecture: str = "bilstm"
    embeddings: str | None = None
    encoder: str | None = None
    full: bool = False
    leave_one_out: bool = False
    by_column: bool = False
    reference: Features | None = None
    seeds: int = 3
    seed: int = 0
    epochs: int | None = None
    scheduler: str | None = None
    out: Path | None = None
    files: FileOptions = field(default_factory=FileOptions)


@dataclass(frozen=True)
class AblateResult:
    folder: Path
    figures: Table
    tables: list[ResultTable]


def ablate(source: str | Table, options: AblateOptions) -> AblateResult:
    dataset = load_dataset(source, options.files, options.seed, task=options.task)
    of_the_run = ("task", "scheduler", "out", "files")
    asked = {name: value for name, value in vars(options).items() if name not in of_the_run}
    ablation = plan(dataset, **asked)
    folder = options.out or unfinished_beside(
        new_run_path("ablate", Path(dataset.name).stem), ablation.identity
    )
    with (
        open_workers(options.scheduler) as workers,
        open_study(folder, ablation.identity) as study,
    ):
        ablation.run(study, workers)
        figures, tables = report(ablation, study)
    notice("study_written", folder=folder)
    return AblateResult(folder, figures, tables)
