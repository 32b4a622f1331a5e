"""Score, explain, match and dedupe."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias, overload

import numpy as np
import pandas as pd

from assin_sts.api.frames import as_frame, as_table, from_table, is_frame, with_columns
from assin_sts.api.scorer import Folder, ModelLike, handle_of, optional_path
from assin_sts.corpora.pair_files import Layout, pair_texts, within_limit
from assin_sts.errors import AssinError
from assin_sts.jobs import dedupe as dedupe_job
from assin_sts.jobs import match as match_job
from assin_sts.jobs import score as score_job
from assin_sts.jobs.columns import Names, listed
from assin_sts.models import explanation

Texts: TypeAlias = Iterable[str | None]
Reviews: TypeAlias = Folder | pd.DataFrame | Iterable[Folder | pd.DataFrame]


def _score_columns(firsts: list[str], seconds: list[str], model: ModelLike) -> dict[str, np.ndarray]:
    return score_job.score_texts(firsts, seconds, score_job.ScoreOptions(handle_of(model))).columns


@overload
def score(text_a: str, text_b: str, *, model: ModelLike = None) -> float: ...  # type: ignore[overload-overlap]
@overload
def score(text_a: Texts, text_b: Texts, *, model: ModelLike = None) -> np.ndarray: ...
@overload
def score(text_a: pd.DataFrame, *, columns: tuple[str, str] | None = None, model: ModelLike = None) -> pd.DataFrame: ...


def score(text_a: Any, text_b: Any = None, *, columns: tuple[str, str] | None = None, model: ModelLike = None) -> Any:
    """Two texts give a number, two lists an array, and a DataFrame a copy of it with the scores added.

    In a list or a DataFrame, a pair with an empty text gets NaN. A threshold model's score is its probability,
    and an entailment model's is the probability that the second text follows from the first.
    """
    if is_frame(text_a) and text_b is None:
        table = as_table(frame := as_frame(text_a, "pairs", ()), "pairs")
        added = _score_columns(*pair_texts(table, Layout(*(columns or (None, None)))), model)
        return with_columns(frame, table, added)
    if text_b is None or columns:
        raise AssinError("score_arguments")
    if isinstance(text_a, str) and isinstance(text_b, str):
        score_job.one_pair(text_a, text_b)
        return float(score([text_a], [text_b], model=model)[0])
    firsts, seconds = _texts(text_a, "text_a"), _texts(text_b, "text_b")
    if len(firsts) != len(seconds):
        raise AssinError("list_lengths", first=len(firsts), second=len(seconds))
    return score_job.score_texts(firsts, seconds, score_job.ScoreOptions(handle_of(model), one_number=True)).columns[
        "score"
    ]


def _texts(values: Texts, name: str) -> list[str]:
    table = as_table(as_frame(values, name, ["text"]), name)
    if len(table.header) > 1:
        raise AssinError("several_columns", name=name, columns=len(table.header))
    return within_limit(table, table.cells(0))


def explain(text_a: str, text_b: str, *, model: ModelLike = None) -> explanation.Explanation:
    """Why two texts get their score. Its attributes are the keys of `assin-sts explain --json`."""
    if not isinstance(text_a, str) or not isinstance(text_b, str):
        raise AssinError("explain_arguments")
    return score_job.explain(text_a, text_b, score_job.ScoreOptions(handle_of(model)))


def match(
    left: pd.DataFrame | Texts,
    right: pd.DataFrame | Texts,
    *,
    model: ModelLike = None,
    left_columns: Names = (),
    right_columns: Names = (),
    require_equal: Names = (),
    ignore_words: Names = (),
    top: int = 3,
    one_to_one: bool = False,
    match_at: float | None = None,
    review_at: float | None = None,
    exact: bool = False,
    compare: Names = (),
    min_precision: float | None = None,
    reviews: Reviews = (),
    job: Folder | None = None,
) -> pd.DataFrame:
    """The table that `assin-sts match` writes. `left_row` and `right_row` count from 1, whatever the index."""
    first, second = (
        as_table(as_frame(rows, name, ["text"]), name) for name, rows in (("left", left), ("right", right))
    )
    options = match_job.MatchOptions(
        **_table_options(model, reviews, job),
        **_given(left_columns=left_columns, right_columns=right_columns, require_equal=require_equal, compare=compare),
        **_given(ignore_words=ignore_words, one_to_one=bool(one_to_one), exact=bool(exact)),
        top=None if top == match_job.TOP else top,
        match_at=match_at,
        review_at=review_at,
        min_precision=min_precision,
    )
    table = match_job.match(first, second, options).table
    return from_table(table).astype({"right_row": "Int64", "rank": "Int64", "score": float, "reviewed": object})


def dedupe(
    rows: pd.DataFrame | Texts,
    *,
    model: ModelLike = None,
    columns: Names = (),
    require_equal: Names = (),
    ignore_words: Names = (),
    match_at: float | None = None,
    exact: bool = False,
    compare: Names = (),
    review_at: float | None = None,
    min_precision: float | None = None,
    reviews: Reviews = (),
    job: Folder | None = None,
    merged: bool = False,
) -> pd.DataFrame:
    """A copy of the rows, with `cluster` added. With `merged`, one row for each cluster instead."""
    frame = as_frame(rows, "rows", ["text"])
    options = dedupe_job.DedupeOptions(
        **_table_options(model, reviews, job),
        **_given(
            columns=columns, require_equal=require_equal, ignore_words=ignore_words, compare=compare, exact=bool(exact)
        ),
        match_at=match_at,
        review_at=review_at,
        min_precision=min_precision,
    )
    result = dedupe_job.dedupe(as_table(frame, "rows"), options)
    if merged:
        return from_table(result.merged())
    types = {"probability": float, "nearest_row": "Int64", "reviewed": object}
    added = {name: pd.Series(cells, frame.index, types.get(name)).array for name, cells in result.columns().items()}
    return with_columns(frame, result.source, added)


def _given(**options: Any) -> dict[str, Any]:
    """The options that are not empty or False. A job may fill in the others."""
    return {name: value for name, value in options.items() if value is True or (value is not False and listed(value))}


def _table_options(model: ModelLike, reviews: Reviews, job: Folder | None) -> dict[str, Any]:
    sources: Any = [reviews] if isinstance(reviews, str | os.PathLike) or is_frame(reviews) else reviews
    return {
        "model": None if model is None else handle_of(model),
        "reviews": [
            as_table(as_frame(one, "reviews", ()), "reviews") if is_frame(one) else Path(one) for one in sources
        ],
        "job": optional_path(job),
    }
