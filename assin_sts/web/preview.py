"""What the page shows after a drop: sheets, headers, first rows, and the columns that would be compared."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from assin_sts.errors import AssinError
from assin_sts.jobs.columns import words_of
from assin_sts.jobs.plan import make_plan, named_columns
from assin_sts.matching.comparisons.base import ColumnPair
from assin_sts.matching.matcher import TableMatcher
from assin_sts.matching.texts.stage import TextSettings
from assin_sts.messages import Option, Wording
from assin_sts.runtime.notices import collected
from assin_sts.tables import Table
from assin_sts.tables.source import opened
from assin_sts.tables.workbook import choose_sheet, is_workbook, read_sheets
from assin_sts.web.workspace import Workspace

_SHOWN_ROWS = 4
_SAMPLE = 300, 20_000  # rows of each table from which the columns of amounts, dates and identifiers are chosen


def described(pairs: Sequence[ColumnPair]) -> list[dict[str, Any]]:
    return [
        {"left": a, "right": b, "kind": pair.kind, "tolerance": pair.tolerance}
        for pair in pairs
        for a in pair.left
        for b in pair.right
    ]


def preview(workspace: Workspace, options: dict[str, Any], wording: Wording) -> dict[str, Any]:
    shown: dict[str, Any] = {}
    tables = []
    for side in (side for side in workspace.sides if side in workspace.files()):
        about = shown[side] = {"name": workspace.files()[side]["name"], "sheets": [], "notices": []}
        try:
            with collected(alone=True) as notices:
                about |= _sheets(workspace, side, options)
                tables.append(table := workspace.table(side, options))
        except AssinError as error:
            about["error"] = wording.say(error.message)
            continue
        rows = [
            {"line": line, "cells": list(map(str, row))}
            for line, row in zip(table.lines[:_SHOWN_ROWS], table.rows, strict=False)
        ]
        about |= {"header": table.header, "rows": rows, "count": len(table.rows)}
        about["notices"] = [found.worded(wording) for found in notices if found.message.code != "sheet_chosen"]
    is_ready = len(tables) == len(workspace.sides)
    answer = {"tables": shown, "ready": is_ready, "compared": []}
    try:
        return answer | {"compared": _suggested(workspace, tables, options)} if is_ready else answer
    except AssinError as error:
        if error.message.code != "no_column":
            raise
        shown["left"]["notices"].append(wording.say(error.message))  # the job's columns are not in this month's file
        return answer | {"compared": _suggested(workspace, tables, {}), "stale_columns": True}


def _sheets(workspace: Workspace, side: str, options: dict[str, Any]) -> dict[str, Any]:
    with opened(workspace.path(side)) as source:
        if not is_workbook(source):
            return {}
        sheets = read_sheets(source)
    return {"sheets": list(sheets), "sheet": workspace.reading(side, options).sheet or choose_sheet(sheets, ())}


def _suggested(workspace: Workspace, tables: list[Table], options: dict[str, Any]) -> list[dict[str, Any]]:
    sizes = _SAMPLE if len(tables) == 2 else _SAMPLE[1:]
    samples = [replace(table, rows=table.rows[:size]) for table, size in zip(tables, sizes, strict=True)]
    names = ("left_columns", "right_columns") if len(tables) == 2 else ("columns",)
    named = [named_columns(table, options.get(n), Option(n)) for table, n in zip(tables, names, strict=True)]
    plan = make_plan(tables, named, options.get("compare"), [], words_of(options.get("ignore_words")))
    if not workspace.uses_matcher or not plan.choose_from:
        return described([*plan.fields, *plan.values * workspace.uses_matcher])
    return described(TableMatcher(samples, plan, TextSettings()).compared)
