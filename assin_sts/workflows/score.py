"""Score or explain what a user gives: two texts, two lists of texts, or a file of pairs."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from assin_sts.corpora.pair_files import Layout, pair_chunks, pair_texts
from assin_sts.errors import AssinError
from assin_sts.messages import Message
from assin_sts.models import explanation
from assin_sts.models.handle import ModelHandle
from assin_sts.models.model import as_columns
from assin_sts.runtime.notices import held_back, notice, progress
from assin_sts.runtime.workers import open_workers
from assin_sts.tables import Table
from assin_sts.tables.spool import spooled
from assin_sts.text.normalisation import MAX_CHARACTERS
from assin_sts.text.pairs import Pairs


@dataclass(frozen=True)
class ScoreOptions:
    model: ModelHandle
    layout: Layout = field(default_factory=Layout)
    scheduler: str | None = None
    one_number: bool = False  # True to give `score` alone, whatever the model's mode


class _Tally(NamedTuple):
    empty_pairs: int = 0
    long_texts: int = 0

    def report(self) -> None:
        if self.empty_pairs:
            notice("empty_pairs", rows=self.empty_pairs)
        if self.long_texts:
            notice("long_texts", texts=self.long_texts)


def one_pair(text_a: str, text_b: str) -> Pairs:
    """A single pair is refused if a text is empty. In a list, such a pair only gets no score."""
    pairs = Pairs.of([text_a], [text_b])
    for which, text in zip(
        (Message("first_text"), Message("second_text")), next(iter(pairs)), strict=True
    ):
        if not text:
            raise AssinError("empty_text_of_pair", which=which)
        if len(text) > MAX_CHARACTERS:
            raise AssinError("long_text_of_pair", which=which, limit=MAX_CHARACTERS)
    return pairs


def explain(text_a: str, text_b: str, options: ScoreOptions) -> explanation.Explanation:
    return explanation.explain(options.model.model, one_pair(text_a, text_b))


def score_texts(
    firsts: list[str], seconds: list[str], options: ScoreOptions
) -> dict[str, np.ndarray]:
    columns, tally = _score(options.model, (firsts, seconds), options.one_number)
    tally.report()
    return columns


def score_file(path: Path, options: ScoreOptions) -> Iterator[Table]:
    """The file's rows with their scores, chunk by chunk, so that no file is too large for memory.

    The whole file is checked before any of it is scored, so bad input fails early.
    """
    tallies: list[_Tally] = []
    waiting: deque[Table] = deque()

    def checked(table: Table) -> Table:
        with held_back():  # the notices come when the chunk is scored
            pair_texts(table, options.layout)
        return table

    def task(table: Table) -> tuple[list[str], list[str]]:
        waiting.append(table)
        return pair_texts(table, options.layout)

    names: list[str] = []
    with (
        open_workers(options.scheduler) as workers,
        spooled(map(checked, pair_chunks(path, options.layout))) as (chunks, rows),
        progress(None, "Scoring", total=rows, unit=" pairs") as bar,
    ):
        parts = (
            part for chunk in chunks for part in chunk.split(options.model.model.network.chunk)
        )
        for columns, tally in workers.in_order(_score, options.model, map(task, parts)):
            table = waiting.popleft()
            names = names or table.new_names(columns)
            tallies.append(tally)
            bar.update(len(table.rows))
            yield table.with_columns(as_columns(columns), names)
    _Tally(*map(sum, zip(*tallies, strict=True))).report()


def _score(
    handle: ModelHandle, sides: tuple[list[str], list[str]], one_number: bool = False
) -> tuple[dict[str, np.ndarray], _Tally]:
    pairs = Pairs.of(sides[0], sides[1])
    columns = {"score": handle.model.score(pairs)} if one_number else handle.model.columns(pairs)
    long = handle.model.long_texts(pairs.texts)
    return columns, _Tally(
        int((~pairs.whole()).sum()), int(long[pairs.a].sum() + long[pairs.b].sum())
    )
