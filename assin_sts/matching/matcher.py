"""A fitted matcher: the right table with its index, the model, and the labels."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from assin_sts.matching.candidates.index import Index
from assin_sts.matching.candidates.texts import depth_for
from assin_sts.matching.compare import meaning
from assin_sts.matching.labels.labelled_rows import read_labelled_rows
from assin_sts.matching.labels.labels import Label
from assin_sts.matching.labels.learning import calibrate, remember
from assin_sts.matching.labels.placing import Labels
from assin_sts.matching.model.fellegi_sunter import ColumnWeights
from assin_sts.matching.model.model import Model, Settings, with_texts
from assin_sts.matching.model.text import TextModel, TextSettings
from assin_sts.matching.pairs import NO_PAIRS, Pairs
from assin_sts.matching.preparing import prepare
from assin_sts.matching.schema.rows import ABSENT, Rows
from assin_sts.matching.schema.schema import ColumnOptions
from assin_sts.runtime.cores import in_processes, processes
from assin_sts.runtime.notices import progress
from assin_sts.runtime.workers import IN_PROCESS, Workers
from assin_sts.tables import Table

_ALL_PAIRS = 130_000  # a table with more candidates than these is fitted on a sample
_SAMPLE_PAIRS = 40_000
_SAMPLE_ROWS = 10_000
_BATCH = 25_000  # left rows
_RECALLED_BATCH = 2500  # each is also compared with its nearest examples
_FEW_ROWS = 3000  # they are done before more processes would have started
_THREADS = ThreadpoolController()
# What no later step reads. A large result would hold it for every pair.
_SPENT = (
    ".u",
    ".values",
    ".related_u",
    "text.terms",
    "text.same",
    "text.probability",
    "text.coverage",
    "by_words",
    "by_spelling",
    "nearness",
)


class Scored(NamedTuple):
    """Left rows with their candidates. Nothing is decided yet."""

    table: Table  # with its columns where the schema has them
    rows: Rows
    pairs: Pairs


class Sample(NamedTuple):
    """The left rows that a model is fitted to."""

    records: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, index: Index, rows: Rows) -> "Sample":
        """It does not depend on the order of the rows."""
        records = np.arange(len(rows.records))
        depth = depth_for(len(records))
        if len(records) * depth > _ALL_PAIRS:
            records = np.sort(np.argsort(rows.records.hashes)[: _SAMPLE_PAIRS // depth])
        chosen = np.lexsort(rows.contents(index.schema))
        chosen = chosen[np.isin(rows.record[chosen], np.append(records, ABSENT))]
        return cls(records, np.sort(chosen[:: len(chosen) // _SAMPLE_ROWS + 1]))


def own_threads() -> AbstractContextManager[Any]:
    """The work is on threads of our own, so the linear algebra gets one each."""
    return _THREADS.limit(limits=1, user_api="blas")  # type: ignore[no-any-return]


def keeping_texts(index: Index, rows: Rows, scorer: Any) -> AbstractContextManager[None]:
    """A sentence model encodes each text for the search, and reads it again with its candidates."""
    if not scorer and any(
        meaning.has_sentences(side.records.joined) for side in (rows, index.rows)
    ):
        scorer = meaning.default_scorer()
    return scorer.keeping_texts() if scorer else nullcontext()


def text_settings(
    index: Index, rows: Rows, settings: Settings, scorer: Any, has_labels: bool
) -> TextSettings:
    return TextSettings(
        depth=depth_for(len(rows.records)),
        top=settings.top,
        is_one_table=index.schema.is_one_table,
        reads_all_sentences=settings.exact,
        keeps_terms=has_labels,
        networks=settings.networks,
        scorer=scorer,
    )


def fit_to_tables(
    model: Model, index: Index, rows: Rows, sample: Sample, settings: TextSettings
) -> tuple[Model, Pairs]:
    """Add what the tables themselves show. Also gives the sample's pairs of records."""
    texts = NO_PAIRS
    if index.texts and len(sample.records):
        queries = rows.records.take(sample.records)
        recalled = model.memory.recall(queries, index.texts) if model.memory else None
        own = sample.records if settings.is_one_table else None
        text, rated = TextModel.fit(
            index.texts, queries, settings, own, more=[] if recalled is None else [recalled.codes]
        )
        model = replace(model, text=text)
        texts = with_texts(rated, sample.records, recalled)
    pairs = model.compare(
        index, rows, sample.rows if index.schema.comparisons else sample.rows[:0], texts
    )
    columns = ColumnWeights.fit(index, pairs, prior=model.text.prior if model.text else 0)
    if settings.scorer and not index.schema.comparisons:  # the model's score alone decides
        columns = replace(columns, namesake=0)
    return replace(model, columns=columns), texts


def predict(
    model: Model, index: Index, rows: Rows, known: Pairs = NO_PAIRS, workers: Workers = IN_PROCESS
) -> Pairs:
    """A row's candidates and their probabilities do not depend on the other rows.

    `known` is what the fit found for the texts of some rows. Those texts are not rated again.
    """
    # Equal texts come in one batch, and are rated once.
    order = np.argsort(rows.record, kind="stable")
    is_known = np.isin(rows.record[order], np.append(known.left, ABSENT))
    rest = order[~is_known]
    work = model, index, rows
    may_fork = workers is IN_PROCESS and len(rest) > _FEW_ROWS and not model.reads_sentences
    size = processes() if may_fork else workers.size
    count = -(-len(rest) // ((_RECALLED_BATCH if model.memory else _BATCH) * size)) * size
    batches = np.array_split(rest, count) if count else []
    if may_fork:
        results = in_processes(partial(_predict, work), batches)
    else:
        results = workers.in_order(_predict, work, batches)
    parts = []
    with progress(None, "Matching", total=len(rest), unit=" rows") as bar:
        for batch, part in zip(batches, results, strict=True):
            parts.append(part)
            bar.update(len(batch))
    if is_known.any() or not parts:
        parts.append(_predict(work, order[is_known], known))
    return Pairs.joined(parts)


def _predict(
    work: tuple[Model, Index, Rows], chosen: np.ndarray, texts: Pairs | None = None
) -> Pairs:
    model, index, rows = work
    with own_threads():
        texts = model.rate_texts(index, rows, chosen) if texts is None else texts
        pairs = model.predict(index, model.compare(index, rows, chosen, texts))
    return replace(
        pairs, columns={name: pairs[name] for name in pairs.columns if not name.endswith(_SPENT)}
    )


@dataclass(frozen=True, eq=False)
class Matcher:
    right: Table
    sample: Table  # the left rows that it was fitted to
    index: Index
    model: Model
    labels: Labels

    @classmethod
    def fit(
        cls,
        left: Table,
        right: Table,
        columns: ColumnOptions,
        settings: Settings,
        labels: Sequence[Label],
        scorer: Any = None,
        workers: Workers = IN_PROCESS,
    ) -> tuple["Matcher", Scored]:
        """Also gives what `score` would give for `left`.

        `scorer` is the `BulkScorer` of `--model`.
        """
        with own_threads():
            index, rows = prepare(left, right, columns, settings)
        index.schema.report()
        placed = Labels.place(labels, right, index)
        sample = Sample.of(index, rows)
        of_texts = text_settings(index, rows, settings, scorer, has_labels=bool(labels))
        known = read_labelled_rows(placed, index) if labels else None
        with keeping_texts(index, rows, scorer):
            with own_threads():
                memory = known and remember(known, index, rows.records, sample.records, of_texts)
                model, texts = fit_to_tables(
                    Model(settings, text=None, memory=memory), index, rows, sample, of_texts
                )
                if known:
                    model = calibrate(
                        model,
                        index,
                        known,
                        model.weigh(index, model.compare(index, rows, sample.rows, texts)),
                    )
            pairs = predict(model, index, rows, texts, IN_PROCESS if scorer else workers)
        matcher = cls(right, left.take(sample.rows.tolist()), index, model, placed)
        return matcher, Scored(left, rows, pairs)

    def score(self, left: Table, settings: Settings, workers: Workers = IN_PROCESS) -> Scored:
        table = self.index.schema.arranged(left)
        rows = self.index.read(table)
        model = replace(self.model, settings=settings)
        return Scored(table, rows, predict(model, self.index, rows, workers=workers))
