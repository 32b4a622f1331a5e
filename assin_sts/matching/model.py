"""All that is learned from the tables and the labels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from assin_sts.matching.arrays import joined, take
from assin_sts.matching.blocking.rows import COPIES
from assin_sts.matching.index import Index
from assin_sts.matching.pairs import Pairs
from assin_sts.matching.rows import ABSENT, Rows
from assin_sts.matching.scoring.calibration import Calibration
from assin_sts.matching.scoring.claims import Claims
from assin_sts.matching.scoring.fellegi_sunter import ColumnWeights
from assin_sts.matching.scoring.memory import Memory
from assin_sts.matching.scoring.network import softmax
from assin_sts.matching.scoring.reliability import Reliability
from assin_sts.matching.scoring.row_pairs import Blocking, ComparedRows
from assin_sts.matching.scoring.text_pairs import TextPairs, rate_records
from assin_sts.matching.scoring.text_scorer import TextScorer
from assin_sts.runtime.arrays import distinct
from assin_sts.runtime.notices import progress
from assin_sts.runtime.workers import IN_PROCESS, Workers

_BATCH = 40_000  # left rows
THREADS = ThreadpoolController()


@dataclass(frozen=True)
class Settings:
    top: int = 3
    exact: bool = False
    copies: int = COPIES  # rows of one text that are all candidates
    spreads_copies: bool = False  # whether equal left rows get different copies, so that each can have its own
    networks: str = ""  # a folder that a recipe wrote, in place of the shipped networks


@dataclass(frozen=True, eq=False)
class Model:
    settings: Settings
    scorer: TextScorer | None  # None if no texts are compared
    weights: ColumnWeights
    claims: Claims | None = None
    memory: Memory | None = None
    calibration: Calibration | None = None
    reliability: Reliability | None = None

    def blocking(self, index: Index, rows: Rows) -> Blocking:
        offsets = np.argsort(np.lexsort(rows.contents(index.schema))) if self.settings.spreads_copies else None
        return Blocking(max(self.settings.copies, self.settings.top), offsets)

    def rate_texts(self, index: Index, rows: Rows, chosen: np.ndarray, for_learning: bool = False) -> TextPairs | None:
        records = distinct(rows.record[chosen])
        if not self.scorer or not index.texts or not len(records := records[records != ABSENT]):
            return None
        texts = rows.records.take(records)
        recalled = self.memory.recall(texts, index.texts) if self.memory else None
        for_learning |= bool(self.calibration and self.calibration.words is not None)
        return rate_records(self.scorer, index.texts, texts, records, recalled, for_learning)

    def predict(self, index: Index, rows: Rows, known: TextPairs | None = None, workers: Workers = IN_PROCESS) -> Pairs:
        """A row's candidates and their probabilities do not depend on the other rows.

        `known` is what the fit found for the texts of some rows. Those texts are not rated again.
        """
        order = np.argsort(rows.record, kind="stable")  # equal texts come in one batch, and are rated once
        is_known = np.isin(rows.record[order], np.append(known.rated.left, ABSENT) if known else [])
        work, rest = _Work(self, index, rows, self.blocking(index, rows)), order[~is_known]
        count = -(-len(rest) // (_BATCH * workers.size)) * workers.size
        batches = np.array_split(rest, max(count, 1)) if len(rest) or not known else []
        parts = []
        with progress(None, "Matching", total=len(rest), unit=" rows") as bar:
            for batch, part in zip(batches, workers.in_order(_predict, work, batches), strict=True):
                parts.append(part)
                bar.update(len(batch))
        parts += [_predict(work, order[is_known], known)] if known else []
        pairs = joined(parts)
        return pairs if len(parts) == 1 else take(pairs, np.argsort(pairs.left, kind="stable"))


class _Work(NamedTuple):
    model: Model
    right: Index
    rows: Rows
    blocking: Blocking


def _predict(work: _Work, chosen: np.ndarray, known: TextPairs | None = None) -> Pairs:
    model, index, rows, blocking = work
    with THREADS.limit(limits=1, user_api="blas"):  # the work is on threads of our own
        compared = ComparedRows(index, rows, chosen, known or model.rate_texts(index, rows, chosen), blocking)
        weighed = compared.weighed(model.weights)
        log_odds = model.calibration.log_odds(compared.inputs(weighed)) if model.calibration else weighed.log_odds
        probability = softmax(log_odds, compared.evidence.lists)
        if model.claims:
            probability = model.claims.applied(index, rows, compared.left, compared.right, probability)
        return compared.pairs(weighed, probability)
