"""What the page shows after a drop: sheets, headers, first rows, and the columns that would be
compared.
"""

from collections.abc import Sequence
from typing import Any

from assin_sts.errors import AssinError
from assin_sts.matching.model.model import Settings
from assin_sts.matching.preparing import prepare
from assin_sts.matching.schema.kinds import KINDS, TEXT_KINDS
from assin_sts.matching.schema.kinds.base import Field
from assin_sts.matching.schema.schema import Schema
from assin_sts.messages import Message, Wording
from assin_sts.runtime.notices import held_back, notice
from assin_sts.tables import Table
from assin_sts.tables.source import opened
from assin_sts.tables.workbook import is_workbook, read_sheets
from assin_sts.web.uploads import Uploads
from assin_sts.workflows.columns import listed
from assin_sts.workflows.compared_columns import column_options
from assin_sts.workflows.dedupe import DedupeOptions
from assin_sts.workflows.match import MatchOptions
from assin_sts.workflows.stacking import stacked

_SHOWN_ROWS = 4
# Rows of each table from which the columns of amounts, dates and identifiers are chosen.
_SAMPLE = 300, 20_000
_RULES = ("compare", "require_equal", "left_columns", "right_columns", "columns")


def described(fields: Sequence[Field]) -> list[dict[str, Any]]:
    return [
        {"left": a, "right": b, "kind": one.kind, "tolerance": one.tolerance}
        for one in fields
        for a in one.left
        for b in one.right
    ]


def kinds(wording: Wording, uses_matcher: bool) -> list[dict[str, str]]:
    return [
        {
            "kind": kind,
            "label": wording.say(Message(one.label)),
            "tolerance": one.tolerances.partition(",")[0],
        }
        for kind, one in reversed(KINDS.items())
        if uses_matcher or kind == "text"
    ]


def preview(
    uploads: Uploads,
    sides: Sequence[str],
    uses_matcher: bool,
    options: dict[str, Any],
    wording: Wording,
) -> dict[str, Any]:
    """Also gives the options back, without those that this month's files no longer fit."""
    shown: dict[str, Any] = {}
    tables, files = [], uploads.files()
    for side in (side for side in sides if side in files):
        about = shown[side] = {
            "name": " + ".join(files[slot]["name"] for slot in uploads.slots(side)),
            "sheets": [],
        }
        try:
            with held_back() as notices:
                about |= _sheets(uploads, side, options)
                tables.append(table := stacked(uploads.tables(side, options)))
        except AssinError as error:
            about["error"] = wording.say(error.message)
            continue
        about |= {
            "header": table.header,
            "rows": [list(map(str, row)) for row in table.rows[:_SHOWN_ROWS]],
            "count": len(table.rows),
        }
        about["notices"] = [found.worded(wording) for found in notices]
    answer = {
        "tables": shown,
        "ready": len(tables) == len(sides),
        "options": options,
        "kinds": kinds(wording, uses_matcher),
    }
    answer |= {"compared": []}
    if not answer["ready"]:
        return answer
    if dropped := _drop_stale_rules(tables, options):
        shown["left"]["notices"].append(wording.say(Message("page_rules_dropped", rules=dropped)))
    try:
        compared = _compared(tables, options, uses_matcher)
    except AssinError as error:  # the tables and their options stay on the screen
        return answer | {"ready": False, "error": wording.say(error.message)}
    if dropped and options.get("compare"):  # a renamed column is paired again
        used = [{column for field in compared for column in field.columns(side)} for side in (0, 1)]
        compared += [
            f
            for f in _compared(tables, {}, uses_matcher)
            if used[0].isdisjoint(f.left) and used[1].isdisjoint(f.right)
        ]
    return answer | {"compared": described(compared), "stale_columns": bool(dropped)}


def _sheets(uploads: Uploads, side: str, options: dict[str, Any]) -> dict[str, Any]:
    with opened(uploads.path(side)) as source:
        sheets = read_sheets(source) if is_workbook(source) else {}
    if (name := "sheet" if side == "left" else "right_sheet") in options and options[
        name
    ] not in sheets:
        notice("page_sheet_missing", name=options.pop(name))
    return {"sheets": list(sheets), "sheet": options.get(name)} if sheets else {}


def _given(tables: Sequence[Table], options: dict[str, Any]) -> Any:
    return column_options(
        tables[0],
        tables[-1],
        (MatchOptions() if len(tables) == 2 else DedupeOptions()).with_kept(options),
    )


def _drop_stale_rules(tables: Sequence[Table], options: dict[str, Any]) -> list[str]:
    dropped = []
    for name in _RULES:
        for rule in listed(options.get(name)):
            try:
                _given(tables, {name: [rule]})
            except AssinError as error:
                if error.message.code != "no_column":
                    raise
                options[name] = [other for other in listed(options[name]) if other != rule]
                dropped.append(rule.split(":")[0])
    return dropped


def _compared(tables: Sequence[Table], options: dict[str, Any], uses_matcher: bool) -> list[Field]:
    schema, possible = Schema.infer(tables[0], tables[-1], given := _given(tables, options))
    if not uses_matcher or not possible:
        return [field for field in schema.compared if uses_matcher or field.kind in TEXT_KINDS]
    samples = [
        table.take(range(min(size, len(table.rows))))
        for table, size in zip(tables, _SAMPLE[-len(tables) :], strict=True)
    ]
    return prepare(samples[0], samples[-1], given, Settings())[0].schema.compared
