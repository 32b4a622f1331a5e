"""The model: from a table of pairs to named contributions in log odds, and their sum."""

from dataclasses import dataclass, replace

import numpy as np

from assin_sts.matching.candidates.index import Index
from assin_sts.matching.candidates.rows import COPIES
from assin_sts.matching.compare.rows import compare_rows
from assin_sts.matching.model.calibration import Calibration
from assin_sts.matching.model.fellegi_sunter import ColumnWeights
from assin_sts.matching.model.memory import Memory, with_memory
from assin_sts.matching.model.text import TextModel
from assin_sts.matching.pairs import NO_PAIRS, PAST_ANSWERS, PRIOR, VETO, Pairs, lists_of
from assin_sts.matching.schema.rows import ABSENT, Rows
from assin_sts.runtime.arrays import distinct

_FROM_MEMORY = 1  # log odds from past answers, above which those and not the words explain a pair


@dataclass(frozen=True)
class Settings:
    top: int = 3
    exact: bool = False
    # Whether equal left rows get different copies, so that each can have its own.
    spreads_copies: bool = False
    # Whether the candidates of one text stand for all its rows, as in a settlement.
    counts_payers: bool = False
    networks: str = ""  # a folder that the recipe wrote, in place of the shipped weights


def records_of(rows: Rows, chosen: np.ndarray) -> np.ndarray:
    records = distinct(rows.record[chosen])
    return records[records != ABSENT]


def with_texts(rated: Pairs, records: np.ndarray, recalled: Pairs | None) -> Pairs:
    """`records` has the number, in its table, of each left record that was rated."""
    pairs = rated if recalled is None else with_memory(rated, recalled)
    return replace(pairs, left=records[pairs.left])


@dataclass(frozen=True, eq=False)
class Model:
    settings: Settings
    text: TextModel | None  # None if no texts are compared
    memory: Memory | None = None
    columns: ColumnWeights | None = None
    calibration: Calibration | None = None
    is_calibrated: bool = False  # by enough labels that its probabilities can be trusted

    @property
    def reads_sentences(self) -> bool:
        return any(
            text and text.meanings for text in (self.text, self.memory and self.memory.model)
        )

    def rate_texts(self, index: Index, rows: Rows, chosen: np.ndarray) -> Pairs:
        """Pairs of records, for the texts of the chosen rows."""
        records = records_of(rows, chosen)
        if not self.text or not index.texts or not len(records):
            return NO_PAIRS
        texts = rows.records.take(records)
        recalled = self.memory.recall(texts, index.texts) if self.memory else None
        search = self.text.search(
            index.texts, texts, own=records if index.schema.is_one_table else None
        )
        rated = self.text.rate(search, more=[] if recalled is None else [recalled.codes])
        return with_texts(rated, records, recalled)

    def compare(self, index: Index, rows: Rows, chosen: np.ndarray, texts: Pairs) -> Pairs:
        """Pairs of rows, with all their evidence and with the contributions of their texts."""
        copies = max(COPIES, self.settings.top)
        offsets = (
            np.argsort(np.lexsort(rows.contents(index.schema)))
            if self.settings.spreads_copies
            else None
        )
        pairs = compare_rows(
            index, rows, index.blocker.propose(rows, chosen, texts, copies, offsets), texts
        )
        if index.schema.is_one_table or (self.text and self.text.settings.scorer):
            return pairs
        # The right rows that have one text share that text's odds.
        shared_by = index.blocker.copies[index.rows.record[pairs.right]].clip(1)
        if self.settings.counts_payers or not index.schema.comparisons:
            shared_by = shared_by.clip(max=copies)
        return pairs.adding({PRIOR: -np.log(shared_by)})

    def weigh(self, index: Index, pairs: Pairs) -> Pairs:
        """With the contributions of the other columns."""
        assert self.columns
        return self.columns.weigh(index, pairs)

    def predict(self, index: Index, pairs: Pairs) -> Pairs:
        """With every contribution but that of the competing rows, which the resolver adds."""
        lists = lists_of(pairs, index.schema.is_one_table)
        pairs = self.weigh(index, pairs)
        if self.calibration:
            pairs = self.calibration.adjust(pairs, lists)
        if "memory.is_recalled" in pairs.columns:
            is_from_memory = pairs["memory.is_recalled"] & (
                pairs.contributions[PAST_ANSWERS] > _FROM_MEMORY
            )
            pairs = pairs.with_columns({"memory.decides": is_from_memory})
        # A veto takes the odds under 1, and keeps the order of the pairs that it applies to.
        if pairs["is_vetoed"].any():
            pairs = pairs.adding({VETO: -np.logaddexp(0, pairs.log_odds) * pairs["is_vetoed"]})
        return pairs
