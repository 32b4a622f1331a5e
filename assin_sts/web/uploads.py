"""The files that were dropped on the page, kept in their job's folder."""

import shutil
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import IO, Any

from assin_sts.errors import AssinError
from assin_sts.matching.labels.job_folder import JobFolder
from assin_sts.messages import Message
from assin_sts.resources.home import sha256
from assin_sts.runtime.atomic import staged
from assin_sts.runtime.notices import held_back
from assin_sts.tables import ReadOptions, Table, read_table
from assin_sts.tables.reviewed import is_output, with_review_sheet
from assin_sts.web.schemas import MAX_ROWS
from assin_sts.workflows.stacking import stacked

EXAMPLES = "examples"
OF_ONE_TABLE = ("encoding", "separator", "no_header")
_NEEDS_A_CHOICE = ("several_sheets", "header_may_be_data")  # the page has options for these


def reading(side: str, options: dict[str, Any]) -> ReadOptions:
    own = {
        name: options.get(name if side == "left" else f"right_{name}")
        for name in ("sheet", *OF_ONE_TABLE)
    }
    return ReadOptions(decimal=options.get("decimal"), date_order=options.get("date_order"), **own)


class Uploads:
    """A slot is `left`, `right` or `examples`, or one such as `left-2` for rows that were added to
    a table.
    """

    def __init__(self, job: JobFolder) -> None:
        self._job = job

    def files(self) -> dict[str, dict[str, str]]:
        """For each slot: its file's name for the user, its name in the folder, and its checksum."""
        return dict(self._job.setting("files", {}))

    def slots(self, side: str) -> list[str]:
        return sorted(
            (slot for slot in self.files() if slot.partition("-")[0] == side),
            key=lambda slot: (len(slot), slot),
        )

    def path(self, slot: str) -> Path:
        if slot not in self.files():
            raise AssinError("page_needs_tables")
        return self._job.folder / "tables" / Path(self.files()[slot]["file"]).name

    def names(self) -> dict[str, str]:
        return {str(self.path(slot)): about["name"] for slot, about in self.files().items()}

    def save(
        self, side: str, name: str, content: IO[bytes], options: dict[str, Any], adds_rows: bool
    ) -> None:
        """The file gets a name of ours.

        Only its extensions are kept, because they can decide the format.
        """
        name, earlier = Path(name.replace("\\", "/")).name or "table", self.slots(side)
        slot = side
        if earlier and (adds_rows or side == EXAMPLES):
            slot = next(one for number in count(2) if (one := f"{side}-{number}") not in earlier)
        file = slot + "".join(
            suffix[:10] for suffix in Path(name).suffixes[-2:] if suffix[1:].isalnum()
        )
        with staged(path := self._job.folder / "tables" / file, private=True) as draft:
            with draft.open("wb") as copy:
                shutil.copyfileobj(content, copy)
            if earlier or side == EXAMPLES:  # a first file may need options before it can be read
                self._check(draft, name, side, options, adds_rows=slot != side and side != EXAMPLES)
        kept = {
            one: about for one, about in self.files().items() if slot != side or one not in earlier
        }
        self._keep(kept | {slot: {"name": name, "file": file, "checksum": sha256(path)}})

    def _check(
        self, draft: Path, name: str, side: str, options: dict[str, Any], adds_rows: bool
    ) -> None:
        own = (
            ReadOptions()
            if adds_rows or side == EXAMPLES
            else replace(reading(side, options), sheet=None)
        )
        try:
            with held_back():
                new = _within_limit(read_table(draft, own))
                if not new.rows:
                    raise AssinError("no_rows", path=draft)
                if adds_rows:
                    _within_limit(stacked([*self.tables(side, options), new]))
        except AssinError as error:
            if error.message.code in _NEEDS_A_CHOICE and not adds_rows and side != EXAMPLES:
                return
            cause = Message(
                error.message.code,
                **{k: _renamed(v, draft, name) for k, v in error.message.values.items()},
            )
            raise (
                AssinError("page_keeps_table", cause=cause)
                if self.slots(side)
                else AssinError(cause.code, **cause.values)
            ) from None

    def remove(self, slots: list[str]) -> None:
        self._keep({slot: about for slot, about in self.files().items() if slot not in slots})

    def named(self, slot: str, table: Table) -> Table:
        """With the user's name for its file. A reviewed workbook is read from that file first."""
        table = with_review_sheet(table) if is_output(table) else table
        return replace(table, path=Path(self.files()[slot]["name"]))

    def _keep(self, files: dict[str, dict[str, str]]) -> None:
        old = {self.path(slot) for slot in self.files()}
        self._job.keep_settings(files=files, ran=False)
        for path in old - {self.path(slot) for slot in files}:
            path.unlink(missing_ok=True)

    def tables(self, side: str, options: dict[str, Any]) -> list[Table]:
        """The options are about the first file. Each table has the user's name for it."""
        tables = []
        for slot in self.slots(side) or [side]:
            table = _within_limit(
                read_table(self.path(slot), reading(side, options) if slot == side else None)
            )
            tables.append(replace(table, path=Path(self.files()[slot]["name"])))
        return tables


def _renamed(value: Any, draft: Path, name: str) -> Any:
    if isinstance(value, Message):
        return Message(
            value.code, **{key: _renamed(one, draft, name) for key, one in value.values.items()}
        )
    return name if value == draft else value


def _within_limit(table: Table) -> Table:
    if len(table.rows) > MAX_ROWS:
        raise AssinError("page_row_limit", path=table.path, limit=MAX_ROWS)
    return table
