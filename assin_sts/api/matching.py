"""Match and dedupe, and the fitted matcher."""

import inspect
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self, TypeAlias

import pandas as pd

from assin_sts.api.frames import as_frame, as_table, from_table, is_frame, with_columns
from assin_sts.api.scorer import Folder, ModelLike, handle_of, optional_path
from assin_sts.errors import AssinError
from assin_sts.matching.output.candidates import candidate_table
from assin_sts.matching.output.outcome import Outcome
from assin_sts.tables import ReadOptions, Table
from assin_sts.workflows import dedupe as dedupe_workflow
from assin_sts.workflows import match as match_workflow
from assin_sts.workflows import outputs, saved
from assin_sts.workflows.columns import Names, listed
from assin_sts.workflows.match import Fitted, MatchOptions, MatchResult

Rows: TypeAlias = pd.DataFrame | Iterable[str | None]
Answers: TypeAlias = Folder | pd.DataFrame
_NAMES = ("left_columns", "right_columns", "columns", "require_equal", "ignore_words", "compare")


_OF_OUTPUTS = ("report", "audit", "language")


class _Default(int):
    """A default that can be told from the same value given on purpose, which beats a job's."""

    def __repr__(self) -> str:
        return repr(int(self) or False)


_TOP: Any = _Default(match_workflow.TOP)
_OFF: Any = _Default(False)


def match(
    left: Rows,
    right: Rows,
    *,
    model: ModelLike = None,
    left_columns: Names = (),
    right_columns: Names = (),
    require_equal: Names = (),
    ignore_words: Names = (),
    top: int = _TOP,
    one_to_one: bool = _OFF,
    match_at: float | None = None,
    review_at: float | None = None,
    exact: bool = _OFF,
    compare: Names = (),
    min_precision: float | None = None,
    reviews: Answers | Iterable[Answers] = (),
    job: Folder | None = None,
    examples: Answers | Iterable[Answers] | None = None,
    truth: Answers | None = None,
    report: Folder | None = None,
    settle: bool = _OFF,
    save: Folder | None = None,
    replace: bool = False,
    decimal: str | None = None,
    date_order: str | None = None,
    forget: Names = (),
    audit: Folder | None = None,
    language: str = "en",
) -> pd.DataFrame:
    """The table that `assin-sts match` writes.

    `left_row` and `right_row` count from 1, whatever the index.
    """
    options = {name: value for name, value in locals().items() if name not in ("left", "right")}
    return _as_frame(_match(_table(left, "left"), _table(right, "right"), options), language)


def dedupe(
    rows: Rows,
    *,
    model: ModelLike = None,
    columns: Names = (),
    require_equal: Names = (),
    ignore_words: Names = (),
    match_at: float | None = None,
    exact: bool = _OFF,
    compare: Names = (),
    review_at: float | None = None,
    min_precision: float | None = None,
    reviews: Answers | Iterable[Answers] = (),
    job: Folder | None = None,
    merged: bool = False,
    examples: Answers | Iterable[Answers] | None = None,
    truth: Answers | None = None,
    report: Folder | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    forget: Names = (),
    audit: Folder | None = None,
    language: str = "en",
    keep: str | None = None,
) -> pd.DataFrame:
    """A copy of the rows, with `cluster` added. With `merged`, one row for each cluster instead.

    A list of DataFrames is deduplicated as one table.
    """
    given = {
        name: value
        for name, value in locals().items()
        if name not in ("rows", "merged", *_OF_OUTPUTS)
    }
    options, files = (
        dedupe_workflow.DedupeOptions(**_given(given)),
        outputs.Extras(optional_path(report), optional_path(audit), language),
    )
    files.check([], options)
    several: Any = (
        rows if isinstance(rows, list | tuple) and rows and all(map(is_frame, rows)) else [rows]
    )
    frames = [as_frame(one, "rows", ["text"]) for one in several]
    names = (
        ["rows"] if len(frames) == 1 else [f"table {number + 1}" for number in range(len(frames))]
    )
    result = dedupe_workflow.dedupe(list(map(as_table, frames, names)), options)
    files.write(result.outcome)
    if merged:
        return _with_quality(from_table(result.merged()), result.outcome)
    frame = frames[0] if len(frames) == 1 else from_table(result.source)
    types = {"probability": float, "nearest_row": "Int64", "reviewed": object}
    added = {
        name: pd.Series(cells, frame.index, types.get(name)).array
        for name, cells in result.columns(language).items()
    }
    return _with_quality(with_columns(frame, result.source, added), result.outcome)


class Matcher:
    """A right table with all that was learned about it, so that later rows get their answers at
    once.

    `options` are those of `match`. Threads may share a fitted matcher.
    """

    def __init__(self, right: Rows, **options: Any) -> None:
        self._right, self._options = _table(right, "right"), _checked(options)
        self._fitted: Fitted | None = None
        if options.get("model") is not None:
            raise AssinError("model_is_not_saved")

    def fit(self, left: Rows, examples: Answers | Iterable[Answers] | None = None) -> Self:
        """`left` are rows like those that will be matched."""
        options = self._options | ({} if examples is None else {"examples": examples})
        self._fitted = _match(_table(left, "left"), self._right, options).fitted
        return self

    def match(self, rows: Rows, **options: Any) -> pd.DataFrame:
        """The table that `match` gives.

        `options` may change the decisions, as `top` and `one_to_one` do.
        """
        result = _match(_table(rows, "left"), self._ready(), _checked(options))
        return _as_frame(result, (self._options | options).get("language", "en"))

    def update(self, right: Rows) -> Self:
        """Take a new version of the right table. The columns and the labels stay."""
        self._fitted = self._ready().updated(_table(right, "right"), MatchOptions())
        self._right = self._fitted.matcher.right
        return self

    def save(self, folder: Folder, replace: bool = False) -> None:
        """`replace` lets it replace the matcher of another right table."""
        saved.Destination(Path(folder), replace).save(self._ready())

    @classmethod
    def load(cls, folder: Folder) -> Self:
        matcher, fitted = cls.__new__(cls), saved.load(Path(folder))
        matcher._right, matcher._options, matcher._fitted = (
            fitted.matcher.right,
            fitted.options.to_keep(),
            fitted,
        )
        matcher._options.pop("right_sheet", None)
        return matcher

    def _ready(self) -> Fitted:
        if not self._fitted:
            raise AssinError("matcher_not_fitted")
        return self._fitted


def _checked(options: dict[str, Any]) -> dict[str, Any]:
    # An unknown keyword is a TypeError, as in any call.
    inspect.signature(match).bind((), (), **options)
    return options


def _table(rows: Any, name: str) -> Table:
    return as_table(as_frame(rows, name, ["text"]), name)


def _match(left: Table, right: Table | Fitted, given: dict[str, Any]) -> MatchResult:
    report, audit, save = (optional_path(given.get(name)) for name in ("report", "audit", "save"))
    files = outputs.Extras(report, audit, given.get("language", "en"))
    options = MatchOptions(
        **_given(
            {
                name: value
                for name, value in given.items()
                if name not in (*_OF_OUTPUTS, "save", "replace")
            }
        )
    )
    files.check([], options)
    saving = save and saved.Destination(save, replace=bool(given.get("replace")))
    if saving:
        saving.check_options(options)
    result = match_workflow.match(
        left, right, options, check_right=saving.check if saving else None
    )
    files.write(result.outcome)
    if saving and result.fitted:
        saving.save(result.fitted)
    return result


def _as_frame(result: MatchResult, language: str) -> pd.DataFrame:
    table = Table.joined([candidate_table(result.outcome, language)])
    kinds = {"right_row": "Int64", "rank": "Int64", "score": float, "reviewed": object}
    return _with_quality(from_table(table, kinds), result.outcome)


def _with_quality(frame: pd.DataFrame, outcome: Outcome) -> pd.DataFrame:
    frame.attrs |= outcome.quality.figures()
    return frame


def _given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user gave, in the workflows' terms. A job may fill in the others."""
    given = {
        name: value
        for name, value in options.items()
        if value is not None
        and not isinstance(value, _Default)
        and (name not in _NAMES or listed(value))
    }
    given |= {
        name: bool(given[name]) for name in ("one_to_one", "exact", "settle") if name in given
    }
    for name in {"reviews", "examples"} & given.keys():
        is_one = isinstance(given[name], str | os.PathLike) or is_frame(given[name])
        given[name] = [_answers(one, name) for one in ([given[name]] if is_one else given[name])]
    given["forget"] = listed(given.get("forget"))
    given["reading"] = ReadOptions(
        decimal=given.pop("decimal", None), date_order=given.pop("date_order", None)
    )
    converters: dict[str, Any] = {
        "model": handle_of,
        "job": Path,
        "truth": lambda one: _answers(one, "truth"),
    }
    return given | {
        name: convert(given[name]) for name, convert in converters.items() if name in given
    }


def _answers(source: Any, name: str) -> Path | Table:
    if not isinstance(source, str | os.PathLike) and not is_frame(source):
        raise AssinError("not_answers", name=name, type=type(source).__name__)
    return as_table(as_frame(source, name, ()), name) if is_frame(source) else Path(source)
