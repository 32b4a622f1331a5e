"""What a run of match or dedupe takes from earlier work: a job's options, and marks."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from assin_sts.errors import AssinError
from assin_sts.jobs.columns import Names, listed
from assin_sts.matching.job_folder import JobFolder
from assin_sts.matching.marks import Mark
from assin_sts.matching.reviews import read_marks
from assin_sts.messages import Option
from assin_sts.runtime.notices import notice
from assin_sts.tables import ReadOptions, Table

if TYPE_CHECKING:  # the matcher starts sooner without it
    from assin_sts.models.handle import ModelHandle

# Giving one option of a group replaces the job's whole group.
_GROUPS = [{"compare", "left_columns", "right_columns", "columns"}, {"match_at", "min_precision"}]


@dataclass(frozen=True)
class TableOptions:
    """What match and dedupe share. None means that the user did not give the option."""

    KIND: ClassVar[str]
    KEPT: ClassVar[tuple[str, ...]] = (
        "compare",
        "require_equal",
        "ignore_words",
        "match_at",
        "review_at",
        "min_precision",
        "exact",
    )

    model: "ModelHandle | None" = None  # None is the matcher
    compare: Names | None = None
    require_equal: Names | None = None
    ignore_words: Names | None = None
    match_at: float | None = None
    review_at: float | None = None
    min_precision: float | None = None
    exact: bool | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)
    reviews: Sequence[Path | Table] = ()
    job: Path | None = None
    replaces: Path | None = None  # an earlier output that this run's will overwrite; a job takes in its new marks

    def __post_init__(self) -> None:
        if self.min_precision is not None and not 0 < self.min_precision < 1:
            raise AssinError("bad_precision", value=self.min_precision)
        if self.min_precision is not None and self.match_at is not None and not self.model:
            raise AssinError("precision_or_cutoff")
        if self.model and listed(self.compare):
            raise AssinError("needs_the_matcher", option=Option("compare"))

    def open_job(self) -> JobFolder | None:
        return JobFolder(self.job, self.KIND) if self.job else None

    def to_keep(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in self.KEPT} | asdict(self.reading)
        given = {name: value for name, value in values.items() if value is not None}
        return {name: v if isinstance(v, str | int | float) else listed(v) for name, v in given.items()}

    def completed_by(self, job: JobFolder | None) -> Self:
        """With the job's options wherever the user gave none."""
        given, kept = self.to_keep(), job.options() if job else {}
        replaced = set(given).union(*(group for group in _GROUPS if group & set(given)))
        kept = {name: value for name, value in kept.items() if name not in replaced}
        if job and kept:
            notice("job_options_used", path=job.folder, options=[Option(name) for name in kept])
        reading = replace(self.reading, **{name: kept.pop(name) for name in asdict(self.reading) if name in kept})
        return replace(self, reading=reading, **{name: value for name, value in kept.items() if name in self.KEPT})

    def marks(self, job: JobFolder | None, left: Table, right: Table) -> list[Mark]:
        """The marks of the job and of the reviewed files. The job takes in the files' marks at once."""
        from_files = [mark for source in self.reviews for mark in read_marks(source, left, right)]
        if not job:
            return from_files
        if self.replaces:
            job.add_marks(read_marks(self.replaces, left, right), only_new=True)
        job.add_marks(from_files)
        return job.marks()
