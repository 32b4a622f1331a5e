"""Marks decide their own pairs. They teach a model nothing."""

from collections.abc import Sequence

import numpy as np

from assin_sts.matching.by_model.rule import DecisionRule
from assin_sts.matching.by_model.scorer import BulkScorer
from assin_sts.matching.marks import MarkedPairs
from assin_sts.matching.outcome import Outcome
from assin_sts.matching.ranking import MATCH, NONE, Ranking
from assin_sts.matching.reasons import UNMARKED
from assin_sts.matching.rows import RowTexts


def with_marks(
    ranking: Ranking,
    marked: MarkedPairs,
    scorer: BulkScorer,
    rule: DecisionRule,
    rows: Sequence[RowTexts],
    one_to_one: bool,
) -> Outcome:
    width = len(rows[1].texts)
    others = ~np.isin(ranking.left * width + ranking.right, marked.left * width + marked.right)
    scores = scorer.scores(
        [(rows[0].texts[i], rows[1].texts[j]) for i, j in zip(marked.left, marked.right, strict=True)]
    )
    left, right = np.append(ranking.left[others], marked.left), np.append(ranking.right[others], marked.right)
    mark = np.append(np.full(others.sum(), UNMARKED), marked.same)
    decision = np.append(ranking.decision[others], np.where(marked.same, MATCH, NONE))
    settled = np.isin(left, marked.left[marked.same]) | (one_to_one & np.isin(right, marked.right[marked.same]))
    decision[settled & (mark == UNMARKED)] = NONE
    order = np.lexsort((np.select([mark == 1, mark == UNMARKED], [0, 1], 2), left))
    score = np.append(ranking.score[others], np.nan_to_num(scores, nan=rule.model.scale[0]))
    return Outcome(Ranking(left[order], right[order], score[order], decision[order]), mark[order], rule.cutoffs)
