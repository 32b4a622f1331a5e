"""Fit an index and a model to two tables, or to one. `learning/` then adds what the labels teach."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from assin_sts.matching.blocking.texts import LARGE, depth_for
from assin_sts.matching.index import Index
from assin_sts.matching.model import THREADS, Model, Settings
from assin_sts.matching.rows import ABSENT, Rows
from assin_sts.matching.schema import ColumnOptions, Schema
from assin_sts.matching.scoring.claims import Claims
from assin_sts.matching.scoring.fellegi_sunter import ColumnWeights
from assin_sts.matching.scoring.network import softmax
from assin_sts.matching.scoring.row_pairs import ComparedRows, text_candidates
from assin_sts.matching.scoring.text_pairs import TextPairs
from assin_sts.matching.scoring.text_scorer import TextScorer, TextSettings
from assin_sts.matching.value_fields import choose_values
from assin_sts.runtime.notices import notice
from assin_sts.tables import Table

_ALL_PAIRS, _SAMPLE_PAIRS = 130_000, 40_000  # a table with more candidates than the first is fitted on the second
_SAMPLE_ROWS = 10_000
_SEED_RECORDS, _SEED_COPIES = 2000, 30


class Fit(NamedTuple):
    right: Index
    model: Model
    rows: Rows  # the left table's
    sample: np.ndarray  # the left rows that the model was fitted to
    texts: TextPairs | None  # for the sample's records


def fit(left: Table, right: Table, columns: ColumnOptions, settings: Settings) -> Fit:
    """To deduplicate, `right` is `left`."""
    schema = Schema.infer(left, right, columns)
    index = Index.build(right, schema)
    rows = index.rows if schema.is_one_table else index.read(left)
    blocks = (np.bincount(side.records.blocks, minlength=len(index.block_keys)) for side in (rows, index.rows))
    if not (is_exact := settings.exact or int(np.dot(*blocks)) <= LARGE):
        notice("approximate_search")
    depth, size = max(depth_for(len(rows.records)), settings.top), len(rows.records)
    records = np.arange(size)
    if size * depth > _ALL_PAIRS:
        records = np.sort(np.argsort(rows.records.hashes)[: _SAMPLE_PAIRS // depth])
    scorer, texts = None, None
    with THREADS.limit(limits=1, user_api="blas"):
        index = index.with_texts(is_exact)
        if index.texts and size:
            own = TextSettings(depth, schema.is_one_table, settings.exact, settings.networks)
            scorer, rated = TextScorer.fit(
                index.texts, rows.records.take(records), own, records if left is right else None
            )
            texts = TextPairs.of(rated, records, schema.is_one_table)
        if schema.values or schema.possible:
            fields = choose_values(schema.values, schema.possible, (left, right), _seeds(index, rows, records, texts))
            index, rows = index.with_values(fields, left, right, rows, is_asked=bool(columns.rules))
        sample = np.lexsort(rows.contents(index.schema))
        sample = sample[np.isin(rows.record[sample], np.append(records, ABSENT))]
        sample = np.sort(sample[:: len(sample) // _SAMPLE_ROWS + 1])
        model = Model(settings, scorer, ColumnWeights([], []))
        if index.schema.values:
            model = _with_values(
                model, index, rows, ComparedRows(index, rows, sample, texts, model.blocking(index, rows))
            )
    return Fit(index, model, rows, sample, texts)


def _with_values(model: Model, index: Index, rows: Rows, compared: ComparedRows) -> Model:
    model = replace(model, weights=ColumnWeights.fit(compared.evidence, index.schema.comparisons))
    if index.schema.is_one_table or not any(field.kind == "amount" for field in index.schema.values):
        return model
    probability = softmax(compared.weighed(model.weights).log_odds, compared.evidence.lists)
    return replace(model, claims=Claims.fit(index, rows, compared.left, compared.right, probability))


def _seeds(index: Index, rows: Rows, records: np.ndarray, texts: TextPairs | None) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of rows whose texts match."""
    chosen = np.flatnonzero(np.isin(rows.record, records[:: len(records) // _SEED_RECORDS + 1]))
    left, record, probability = text_candidates(index, rows, chosen, texts)
    kept = (probability > 0.5) & (index.blocker.copies[record] <= _SEED_COPIES)
    left, right = index.blocker.copies_of(left[kept], record[kept], _SEED_COPIES)
    others = (left != right) | (not index.schema.is_one_table)
    return left[others], right[others]
