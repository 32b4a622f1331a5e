"""Candidates with a sentence model's scores, for `--model`."""

import numpy as np

from assin_sts.matching.blocking.by_model import DEPTH, find_candidates
from assin_sts.matching.pairs import Pairs, TextState
from assin_sts.matching.resolution.rule import DecisionRule
from assin_sts.matching.rows import Rows
from assin_sts.matching.scoring.bulk import BulkScorer


def score_rows(scorer: BulkScorer, rule: DecisionRule, left: Rows, right: Rows, top: int, exact: bool) -> Pairs:
    """Each left row's candidates come with the best first."""
    left_rows, right_rows, depth = left.groups(), right.groups(), max(top, DEPTH)
    queries, items = sorted(left_rows), sorted(right_rows)
    found = find_candidates(scorer, queries, items, top, exact)
    texts = [(query.text, items[j].text) for query, near in zip(queries, found, strict=True) for j in near]
    results, entries = iter(scorer.scores_and_coverages(texts, [item.text for item in items])), []
    for query, near in zip(queries, found, strict=True):
        scored = [
            (rule.identical(query.text, items[j].text, score), rule.rank_key(score, near[j] + coverage), score, j)
            for j, (score, coverage) in zip(near, results, strict=False)
        ]
        scored.sort(key=lambda one: one[:2], reverse=True)
        # Equal left rows start at different copies of a text, so that each can be assigned its own.
        for place, row in enumerate(left_rows[query]):
            candidates = [
                (row, copies[(place + i) % len(copies)], score, identical)
                for identical, _, score, j in scored
                for copies in [right_rows[items[j]]]
                for i in range(min(len(copies), depth))
            ]
            entries += candidates[: 2 * depth]
    entries.sort(key=lambda entry: entry[0])
    lefts, rights, scores, identical_texts = np.array(entries).reshape(-1, 4).T
    text = np.where(identical_texts, TextState.SAME, TextState.COMPARED).astype(np.int8)
    return Pairs.bare(lefts.astype(int), rights.astype(int))._replace(probability=scores, text=text)
