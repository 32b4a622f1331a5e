"""A job as the page works in it: its options, and its result with every label applied."""

from pathlib import Path
from threading import RLock
from typing import Any

import numpy as np

from assin_sts.errors import AssinError
from assin_sts.matching.labels.answers import read_answers
from assin_sts.matching.labels.job_folder import JobFolder
from assin_sts.models.handle import ModelHandle
from assin_sts.resources.home import digest
from assin_sts.runtime.notices import collected, held_back
from assin_sts.web.labelling import edited_clusters, verdicts_of
from assin_sts.web.review import Review
from assin_sts.web.schemas import PageAction
from assin_sts.web.uploads import EXAMPLES, OF_ONE_TABLE, Uploads, reading
from assin_sts.workflows.dedupe import DedupeOptions, DedupeResult, dedupe
from assin_sts.workflows.match import MatchOptions, MatchResult, match
from assin_sts.workflows.stacking import stacked

SIDES = ("left", "right")
_OF_VALUES = ("decimal", "date_order")  # options that move no row
_OF_THE_RIGHT = [f"right_{name}" for name in OF_ONE_TABLE]


def job_name(job: JobFolder) -> str:
    files = [about["name"] for slot, about in sorted(Uploads(job).files().items()) if slot in SIDES]
    return job.setting("name") or " × ".join(files) or job.folder.name


class Workspace:
    def __init__(self, folder: Path, kind: str, model: ModelHandle | None) -> None:
        self.job, self.kind, self._model = (
            JobFolder(folder, kind),
            kind,
            model if kind == "match" else None,
        )
        self.sides, self.uploads = SIDES if kind == "match" else SIDES[:1], Uploads(self.job)
        self._review: Review | None = None
        self._one_run = RLock()
        # By an edit's changes: rows and their earlier ids.
        self._moved: dict[tuple[int, int], dict[int, int]] = {}

    @property
    def uses_matcher(self) -> bool:
        return self._model is None

    def options(self) -> dict[str, Any]:
        """The command line has one set of reading options, and the page has one for each table."""
        shared = self.job.options()
        both = {f"right_{name}": shared[name] for name in OF_ONE_TABLE if name in shared}
        return shared | self.job.setting("right_reading", both)

    def _keep_options(self, options: dict[str, Any]) -> None:
        self.job.keep_options(
            {name: value for name, value in options.items() if name not in _OF_THE_RIGHT}
        )
        self.job.keep_settings(
            right_reading={name: options[name] for name in _OF_THE_RIGHT if name in options}
        )

    def token(self) -> str:
        """It changes when a row's number may stand for another row, so that a stale tab cannot
        label the wrong one.
        """
        options, files = (
            self.options(),
            {
                slot: about
                for slot, about in self.uploads.files().items()
                if not slot.startswith(EXAMPLES)
            },
        )
        return digest(
            files,
            [
                {
                    name: value
                    for name, value in vars(reading(side, options)).items()
                    if name not in _OF_VALUES
                }
                for side in self.sides
            ],
        )

    def run_with(self, options: dict[str, Any]) -> Review:
        """Learn from all the labels. The job keeps the options only if they work."""
        with self._one_run:
            earlier, before = self.options(), self._review
            self._keep_options(options)
            try:
                review = self._run(self.job.changes())
            except BaseException:
                self._keep_options(earlier)
                raise
            review.changed = (
                review.differences_from(before) if before and before.token == review.token else None
            )
            return review

    def _run(self, learned_until: int) -> Review:
        token, options, changes = self.token(), self.options(), self.job.changes()
        dropped = self.uploads.slots(EXAMPLES)
        given: dict[str, Any] = {"job": self.job.folder, "learned_until": learned_until}
        result: MatchResult | DedupeResult
        with collected() as notices:
            tables = [self.uploads.tables(side, options) for side in self.sides]
            sides = stacked(tables[0]), stacked(tables[1]) if self.kind == "match" else None
            given["examples"] = [
                self.uploads.named(slot, read_answers(self.uploads.path(slot), *sides))
                for slot in dropped
            ]
            if self.kind == "match":
                result = match(sides[0], sides[1] or sides[0], MatchOptions(self._model, **given))
            else:
                result = dedupe(tables[0], DedupeOptions(**given))
        self.uploads.remove(dropped)  # the job now has their answers
        self.job.keep_settings(ran=True, learned_until=learned_until)
        self._review = Review(
            result, token, learned_until if self.kind == "match" else changes, notices
        )
        return self.current()

    def current(self, token: str | None = None) -> Review:
        """After a restart, the job is fitted again to the labels that it had learned from, so
        nothing changes.
        """
        with self._one_run:
            if token and token != self.token():
                raise AssinError("page_is_stale")
            if not self._review or self._review.token != self.token():
                return self._run(self.job.setting("learned_until", self.job.changes()))
            if self._review.changes != (changes := self.job.changes()):
                with held_back():
                    self._review = self._review.with_result(
                        self._review.result.with_labels(self.job.labels()), changes
                    )
            return self._review

    def act(self, action: PageAction) -> tuple[Review, tuple[int, int]]:
        """The labels are on disk before the answer is sent.

        Also gives the changes that undo the action.
        """
        with self._one_run:
            review = self.current(action.token)
            undoes = action.action == "undo"
            changes = self.job.record(
                self.job.undoing(*action.changes) if undoes else verdicts_of(action, review.outcome)
            )
            if isinstance(review.result, DedupeResult):
                before = np.array(review.result.cluster)
                ids = self._undone(action, before) if undoes else self._edited(action, before)
                with held_back():
                    result = review.result.with_labels(self.job.labels(), ids)
                self._review = review.with_result(result, changes[1])
                self._moved[changes] = {
                    int(row): before[row] for row in np.flatnonzero(before != result.cluster)
                }
            return self.current(), changes

    def _edited(self, action: PageAction, cluster: np.ndarray) -> np.ndarray | None:
        return edited_clusters(action, cluster, new_id=self.job.setting("last_cluster", 0) + 1)

    def _undone(self, action: PageAction, cluster: np.ndarray) -> np.ndarray | None:
        if (moved := self._moved.get(action.changes)) is None:  # the service was started again
            return None
        ids = cluster.copy()
        ids[list(moved)] = list(moved.values())
        return ids

    def sources(self) -> list[dict[str, Any]]:
        """The files of past answers. One that no run has read yet has no count."""
        counts: dict[str, int | None] = {**self.job.sources()}
        for slot in self.uploads.slots(EXAMPLES):
            counts.setdefault(self.uploads.files()[slot]["name"], None)
        return [{"name": name, "answers": count} for name, count in counts.items()]

    def forget_examples(self, name: str) -> None:
        self.uploads.remove(
            [
                slot
                for slot in self.uploads.slots(EXAMPLES)
                if self.uploads.files()[slot]["name"] == name
            ]
        )
        if name in self.job.sources():
            self.job.forget(name)
