"""Score, explain and search."""

from collections.abc import Iterable
from typing import Any, TypeAlias, overload

import numpy as np
import pandas as pd

from assin_sts.api.frames import as_frame, as_table, from_table, is_frame, with_columns
from assin_sts.api.scorer import ModelLike, Task, handle_of
from assin_sts.corpora.pair_files import Layout, pair_texts, within_limit
from assin_sts.errors import AssinError
from assin_sts.models import explanation
from assin_sts.text.normalisation import normalise
from assin_sts.workflows import score as score_workflow
from assin_sts.workflows.columns import Names

Texts: TypeAlias = Iterable[str | None]
_Task: TypeAlias = Task | None


@overload
def score(text_a: str, text_b: str, *, model: ModelLike = None, task: _Task = None) -> float: ...  # type: ignore[overload-overlap]
@overload
def score(
    text_a: Texts, text_b: Texts, *, model: ModelLike = None, task: _Task = None
) -> np.ndarray: ...
@overload
def score(
    text_a: Iterable[tuple[str, str]], *, model: ModelLike = None, task: _Task = None
) -> np.ndarray: ...
@overload
def score(
    text_a: pd.DataFrame,
    *,
    columns: tuple[str, str] | None = None,
    model: ModelLike = None,
    task: _Task = None,
) -> pd.DataFrame: ...


def score(
    text_a: Any,
    text_b: Any = None,
    *,
    columns: tuple[str, str] | None = None,
    model: ModelLike = None,
    task: _Task = None,
) -> Any:
    """Two texts give a number, and a DataFrame a copy of it with the scores added.

    Two lists, one text against a list, and a list of pairs each give an array. A pair with an empty
    text gets NaN there. A threshold model's score is its probability, and an entailment model's is
    the probability that the second text follows from the first.
    """
    if is_frame(text_a) and text_b is None:
        table = as_table(frame := as_frame(text_a, "pairs", ()), "pairs")
        sides = pair_texts(table, Layout(*(columns or (None, None))))
        added = score_workflow.score_texts(
            *sides, score_workflow.ScoreOptions(handle_of(model, task))
        )
        return with_columns(frame, table, added)
    if columns or (text_b is None and isinstance(text_a, str)):
        raise AssinError("score_arguments")
    if isinstance(text_a, str) and isinstance(text_b, str):
        score_workflow.one_pair(text_a, text_b)
        return float(score([text_a], [text_b], model=model, task=task)[0])
    options = score_workflow.ScoreOptions(handle_of(model, task), one_number=True)
    return score_workflow.score_texts(*_sides(text_a, text_b), options)["score"]


def _sides(text_a: Any, text_b: Any) -> tuple[list[str], list[str]]:
    if text_b is None:
        return pair_texts(
            as_table(as_frame(text_a, "pairs", ["text_a", "text_b"]), "pairs"), Layout()
        )
    firsts, seconds = _texts(text_a, "text_a"), _texts(text_b, "text_b")
    firsts *= len(seconds) if isinstance(text_a, str) else 1
    seconds *= len(firsts) if isinstance(text_b, str) else 1
    if len(firsts) != len(seconds):
        raise AssinError("list_lengths", first=len(firsts), second=len(seconds))
    return firsts, seconds


def _texts(values: Texts, name: str) -> list[str]:
    table = as_table(
        as_frame([values] if isinstance(values, str) else values, name, ["text"]), name
    )
    if len(table.header) > 1:
        raise AssinError("several_columns", name=name, columns=len(table.header))
    return within_limit(table, table.cells(0))


def explain(
    text_a: str, text_b: str, *, model: ModelLike = None, task: _Task = None
) -> explanation.Explanation:
    """Why two texts get their score. Its attributes are the keys of `assin-sts explain --json`."""
    if not isinstance(text_a, str) or not isinstance(text_b, str):
        raise AssinError("explain_arguments")
    return score_workflow.explain(
        text_a, text_b, score_workflow.ScoreOptions(handle_of(model, task))
    )


def search(
    queries: str | Texts,
    texts: Texts | pd.DataFrame,
    top: int = 5,
    *,
    columns: Names | None = None,
    model: ModelLike = None,
) -> pd.DataFrame:
    """Each query's `top` nearest texts, with the nearest first. Rows count from 1."""
    from assin_sts.workflows import search as job

    asked = list(map(normalise, _texts(queries, "queries")))
    table = as_table(as_frame(texts, "texts", ["text"]), "texts")
    found = job.search(
        asked, job.texts_of(table, columns), handle_of(model, "similarity"), top, None
    )
    return from_table(job.with_other_columns(found, table))
