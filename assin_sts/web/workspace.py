"""A job as the page works in it: its uploaded tables, its last result, and the marks made since."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from threading import RLock
from typing import IO, Any

from assin_sts.errors import AssinError
from assin_sts.jobs import dedupe as dedupe_job
from assin_sts.jobs import match as match_job
from assin_sts.jobs.columns import open_table
from assin_sts.matching.job_folder import JobFolder
from assin_sts.matching.marks import MarkedRow
from assin_sts.models.handle import ModelHandle
from assin_sts.resources.home import digest, sha256
from assin_sts.runtime.atomic import staged
from assin_sts.runtime.notices import Notice, collected
from assin_sts.tables import ReadOptions, Table
from assin_sts.web.review import Review
from assin_sts.web.schemas import MAX_ROWS

SIDES = ("left", "right")
_READING = ("encoding", "separator", "decimal", "no_header")


class Workspace:
    def __init__(self, folder: Path, kind: str, model: ModelHandle | None) -> None:
        self.job, self.kind, self._model = JobFolder(folder, kind), kind, model if kind == "match" else None
        self.sides = SIDES if kind == "match" else SIDES[:1]
        self.review: Review | None = None
        self._one_run = RLock()

    @property
    def uses_matcher(self) -> bool:
        return self._model is None

    def files(self) -> dict[str, dict[str, str]]:
        """For each side that has a table: its name for the user, its name in the folder, and its checksum."""
        return dict(self.job.setting("files", {}))

    def path(self, side: str) -> Path:
        if side not in self.files():
            raise AssinError("page_needs_tables")
        return self.job.folder / "tables" / Path(self.files()[side]["file"]).name

    def file_names(self) -> dict[str, str]:
        return {str(self.path(side)): about["name"] for side, about in self.files().items()}

    def save_table(self, side: str, name: str, content: IO[bytes]) -> None:
        """The file gets a name of ours. Only its extensions are kept, because they can decide the format."""
        old, name = self.files(), Path(name.replace("\\", "/")).name or "table"
        file = side + "".join(suffix[:10] for suffix in Path(name).suffixes[-2:] if suffix[1:].isalnum())
        with staged(path := self.job.folder / "tables" / file) as draft, draft.open("wb") as copy:
            shutil.copyfileobj(content, copy)
        if side in old and old[side]["file"] != file:
            self.path(side).unlink(missing_ok=True)
        self.job.keep_settings(files=old | {side: {"name": name, "file": file, "checksum": sha256(path)}}, ran=False)
        self.review = None

    def reading(self, side: str, options: dict[str, Any]) -> ReadOptions:
        sheet = options.get("sheet" if side == "left" else "right_sheet")
        return ReadOptions(sheet=sheet, **{name: options.get(name) for name in _READING})

    def table(self, side: str, options: dict[str, Any]) -> Table:
        table = open_table(self.path(side), self.reading(side, options), [])
        if len(table.rows) > MAX_ROWS:
            raise AssinError("page_row_limit", path=table.path, limit=MAX_ROWS)
        return table

    def token(self) -> str:
        """It changes when a row's number may stand for another row, so that a stale tab cannot mark the wrong one."""
        options = self.job.options()
        return digest(self.files(), [vars(self.reading(side, options)) for side in self.sides])

    def run_with(self, options: dict[str, Any]) -> Review:
        """The job keeps the options only if they work."""
        with self._one_run:
            earlier = self.job.options()
            self.job.keep_options(options)
            try:
                return self.run()
            except BaseException:
                self.job.keep_options(earlier)
                raise

    def run(self) -> Review:
        with self._one_run, collected() as notices:
            token, options, marks = self.token(), self.job.options(), self.job.changes()
            tables = [self.table(side, options) for side in self.sides]
            result: match_job.MatchResult | dedupe_job.DedupeResult
            if self.kind == "match":
                result = match_job.match(tables[0], tables[1], match_job.MatchOptions(self._model, job=self.job.folder))
            else:
                result = dedupe_job.dedupe(tables[0], dedupe_job.DedupeOptions(job=self.job.folder))
            earlier, self.review = self.review, Review(result, tables, token, marks, _for_the_page(notices))
            if earlier and earlier.token == token:  # another tab may have made marks during the run
                self.review.take_over(earlier)
            self.job.keep_settings(ran=True)
            return self.review

    def current(self, token: str | None = None) -> Review:
        """The last result. After a restart of the service, the job is run again."""
        if token and token != self.token():
            raise AssinError("page_is_stale")
        review = self.review
        return review if review and review.token == self.token() else self.run()

    def mark(self, token: str, changes: Sequence[tuple[int, int, bool | None]]) -> Review:
        """The marks are on disk before the answer is sent."""
        review = self.current(token)
        left, right = review.tables[0], review.tables[-1]
        if not all(0 <= i < len(left.rows) and 0 <= j < len(right.rows) for i, j, _ in changes):
            raise AssinError("page_is_stale")
        self.job.record((MarkedRow.of(left, i), MarkedRow.of(right, j), same) for i, j, same in changes)
        review = self.review or review  # a run may have ended meanwhile
        review.apply(changes, self.job.changes())
        return review


def _for_the_page(notices: list[Notice]) -> list[Notice]:
    """The page shows these facts in its own way."""
    shown = {"match_tally", "dedupe_review", "comparing", "columns_chosen", "job_options_used", "estimated_precision"}
    return [found for found in notices if found.message.code not in shown]
