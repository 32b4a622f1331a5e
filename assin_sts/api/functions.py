"""Score and explain."""

from collections.abc import Iterable
from typing import Any, TypeAlias, overload

import numpy as np
import pandas as pd

from assin_sts.api.frames import as_frame, as_table, is_frame, with_columns
from assin_sts.api.scorer import ModelLike, handle_of
from assin_sts.corpora.pair_files import Layout, pair_texts, within_limit
from assin_sts.errors import AssinError
from assin_sts.models import explanation
from assin_sts.workflows import score as score_job

Texts: TypeAlias = Iterable[str | None]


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
