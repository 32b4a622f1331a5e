"""What a run of match or dedupe takes from earlier work: a job's options, and labels."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from assin_sts.errors import AssinError
from assin_sts.matching.decide.cutoffs import Policy
from assin_sts.matching.labels.answers import AnswerFile, read_answers
from assin_sts.matching.labels.job_folder import JobFolder
from assin_sts.matching.labels.labels import Label
from assin_sts.matching.labels.quality import AUDIT, Truth
from assin_sts.matching.labels.reviewed_files import read_labels
from assin_sts.matching.model.scale import Scale
from assin_sts.matching.model.shipped import load_shipped
from assin_sts.matching.output.outcome import Outcome
from assin_sts.messages import Message, Option
from assin_sts.runtime.notices import notice
from assin_sts.runtime.workers import IN_PROCESS, Workers
from assin_sts.tables import ReadOptions, Table
from assin_sts.tables.reviewed import is_output, last_named
from assin_sts.workflows.columns import Names, listed

if TYPE_CHECKING:  # the matcher starts sooner without it
    from assin_sts.models.handle import ModelHandle

# Giving one option of a group replaces the job's whole group.
_GROUPS = [{"compare", "left_columns", "right_columns", "columns"}, {"match_at", "min_precision"}]


@dataclass(frozen=True)
class TableOptions:
    """What match and dedupe share. None means that the user did not give the option."""

    KIND: ClassVar[str]
    NAMED: ClassVar[tuple[str, str]]  # the options that name each side's text columns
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
    examples: Sequence[Path | Table] = ()
    forget: Sequence[str] = ()  # the names of files of answers that the job is to drop
    truth: Path | Table | None = None
    # The columns that an earlier run chose, for a run that names none.
    chosen: Sequence[dict[str, Any]] = ()
    job: Path | None = None
    # A count of the job's changes; later labels decide their pairs and teach nothing.
    learned_until: int | None = None
    networks: str = ""  # a folder that the matcher's recipe wrote, in place of the shipped networks
    # An earlier output that this run's will overwrite; a job takes in its new labels.
    replaces: Path | None = None

    def __post_init__(self) -> None:
        if self.forget and not self.job:
            raise AssinError("forget_needs_job")
        if self.min_precision is not None and not 0 < self.min_precision < 1:
            raise AssinError("bad_precision", value=self.min_precision)
        if self.min_precision is not None and self.match_at is not None and not self.model:
            raise AssinError("precision_or_cutoff")

    def scorer(self, workers: Workers = IN_PROCESS) -> Any:
        """The `BulkScorer` of `--model`, or None."""
        if not self.model:
            return None
        from assin_sts.models.bulk import BulkScorer

        return BulkScorer(self.model.aimed_at(self.min_precision), workers)

    def report_long_texts(self, outcome: Outcome) -> None:
        if self.model:
            texts = [
                text
                for rows in outcome.rows[: 2 - outcome.schema.is_one_table]
                for text in rows.texts
            ]
            if count := int(self.model.model.long_texts(texts).sum()):
                notice("long_texts", texts=count)

    def policy(self, truth: Truth | None, is_calibrated: bool = False) -> Policy:
        """A threshold model reaches a minimum precision by its own threshold."""
        if scorer := self.scorer():
            scale = Scale.of(scorer.handle.model)
            return Policy(scale.cutoffs(self.match_at, self.review_at), scale, caution=None)
        scale = Scale.of_matcher(is_calibrated)
        return Policy(
            cutoffs=scale.cutoffs(self.match_at, self.review_at),
            scale=scale,
            caution=load_shipped(self.networks).linear(
                "calibrated caution" if is_calibrated else "caution",
                is_one_table=self.KIND == "dedupe",
            ),
            min_precision=self.min_precision,
            judge=truth.judge if truth and truth.is_fair else None,
        )

    def open_job(self) -> JobFolder | None:
        return JobFolder(self.job, self.KIND) if self.job else None

    def to_keep(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in self.KEPT} | asdict(self.reading)
        given = {name: value for name, value in values.items() if value is not None}
        return {
            name: v if isinstance(v, str | int | float) else listed(v) for name, v in given.items()
        }

    def lacking(self, kept: dict[str, Any]) -> dict[str, Any]:
        """Those of the kept options that the user has not replaced."""
        given = set(self.to_keep())
        replaced = given.union(*(group for group in _GROUPS if group & given))
        return {name: value for name, value in kept.items() if name not in replaced}

    def with_kept(self, kept: dict[str, Any]) -> Self:
        reading = replace(
            self.reading, **{name: kept[name] for name in asdict(self.reading) if name in kept}
        )
        return replace(
            self,
            reading=reading,
            **{name: value for name, value in kept.items() if name in self.KEPT},
        )

    def completed_by(self, job: JobFolder | None) -> Self:
        """With the job's options wherever the user gave none."""
        if not job:
            return self
        if kept := self.lacking(job.options()):
            notice("job_options_used", path=job.folder, options=[Option(name) for name in kept])
        return replace(self.with_kept(kept), chosen=job.setting("chosen_columns", ()))

    def labels(self, job: JobFolder | None, left: Table, right: Table) -> list[Label]:
        """The examples, and then the reviews.

        A job takes in those of the files at once, and gives all that it has.
        """
        other = None if left is right else right
        reviews = [label for source in self.reviews for label in read_labels(source, left, right)]
        files: list[tuple[str, list[Label]]] = []
        for source in self.examples:
            table = read_answers(source, left, other)
            if is_output(table):
                reviews = [*read_labels(table, left, right), *reviews]
            else:
                files.append(
                    (
                        table.path.name if table.path else "",
                        AnswerFile(table, left, other).examples(),
                    )
                )
        if not job:
            latest = {
                label.left.key: number for number, (_, own) in enumerate(files) for label in own
            }
            examples = [
                one
                for number, (_, own) in enumerate(files)
                for one in own
                if latest[one.left.key] == number
            ]
            return [*examples, *reviews]
        if self.replaces:
            job.add_reviews(read_labels(self.replaces, left, right), only_new=True)
        job.add_reviews(reviews)
        for name in self.forget:
            job.forget(name)
        for name, own in files:
            job.add_examples(own, name)
        if sources := [
            Message("source_of_answers", name=name, answers=n) for name, n in job.sources().items()
        ]:
            notice("job_sources", path=job.folder, sources=sources)
        return job.labels(self.learned_until)

    def read_truth(self, left: Table, right: Table) -> Truth | None:
        if self.truth is None:
            return None
        other = None if left is right else right
        table = read_answers(self.truth, left, other)
        if is_output(table):
            return Truth.of_labels(
                read_labels(table, left, right),
                left,
                right,
                is_audit=last_named(table, AUDIT) is not None,
            )
        return Truth.read(AnswerFile(table, left, other), left, other)
