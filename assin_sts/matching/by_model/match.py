"""Find each left row's partners among the right rows with a model, and decide on them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from assin_sts.matching.by_model.candidates import DEPTH, find_candidates
from assin_sts.matching.by_model.rule import DecisionRule
from assin_sts.matching.by_model.scorer import BulkScorer
from assin_sts.matching.ranking import MATCH, NONE, REVIEW, Ranking, best_assignment
from assin_sts.matching.rows import RowTexts
from assin_sts.runtime.notices import warn


@dataclass
class Candidate:
    row: int  # in the right table, from 0
    score: float
    identical: bool
    decision: int = NONE

    def ties_with(self, leader: "Candidate", margin: float) -> bool:
        """An identical text ties only with another identical text, however near the scores are."""
        return self.score >= leader.score - margin and self.identical >= leader.identical


class ScoredText(NamedTuple):
    """A distinct right text, scored against one left text."""

    copies: list[int]  # the right rows that have this text
    score: float
    identical: bool
    nearness: float


def match_rows(
    scorer: BulkScorer, rule: DecisionRule, left: RowTexts, right: RowTexts, top: int, one_to_one: bool, exact: bool
) -> Ranking:
    ranked: list[list[Candidate]] = [[] for _ in left.texts]
    for rows, scored in _score_texts(scorer, rule, left, right, top, exact):
        for place, row in enumerate(rows):
            ranked[row] = _as_candidates(scored, place, max(top, DEPTH))

    owners = _assign(ranked, rule.cutoffs.review) if one_to_one else {}
    claims: dict[int, list[Candidate]] = {}
    for row, candidates in enumerate(ranked):
        if one_to_one:
            candidates.sort(key=lambda candidate: owners.get(candidate.row) != row)
        free = [c for c in candidates if c.score >= rule.cutoffs.review and owners.get(c.row, row) == row]
        # Copies of one text remain rivals even if another row got them, because that assignment was arbitrary.
        free += [c for c in candidates if free and c not in free and right.texts[c.row] == right.texts[free[0].row]]
        _decide(rule, free, left.texts[row], right.texts)
        if one_to_one and candidates:
            claims.setdefault(candidates[0].row, []).append(candidates[0])
    for row, rivals in claims.items():
        if row in owners:
            _review_contested(ranked[owners[row]][0], rivals, rule)

    entries = [(row, c.row, c.score, c.decision) for row, candidates in enumerate(ranked) for c in candidates[:top]]
    lefts, rights, scores, decisions = np.array(entries).reshape(-1, 4).T
    return Ranking(lefts.astype(int), rights.astype(int), scores, decisions.astype(int))


def _score_texts(
    scorer: BulkScorer, rule: DecisionRule, left: RowTexts, right: RowTexts, top: int, exact: bool
) -> list[tuple[list[int], list[ScoredText]]]:
    """For each distinct left text: its rows, and its candidate texts with the best first."""
    left_rows, right_rows = left.groups(), right.groups()
    queries, items = sorted(left_rows), sorted(right_rows)
    found = find_candidates(scorer, queries, items, top, exact)
    if queries and items and not any(found):
        warn("no_equal_keys")
    pairs = [(query.text, items[j].text) for query, near in zip(queries, found, strict=True) for j in near]
    results = iter(scorer.scores_and_coverages(pairs, [item.text for item in items]))
    ranked = []
    for query, near in zip(queries, found, strict=True):
        scored = [
            ScoredText(
                right_rows[items[j]], score, rule.identical(query.text, items[j].text, score), near[j] + coverage
            )
            for j, (score, coverage) in zip(near, results, strict=False)
        ]
        scored.sort(key=lambda text: (text.identical, *rule.rank_key(text.score, text.nearness)), reverse=True)
        ranked.append((left_rows[query], scored))
    return ranked


def _as_candidates(scored: list[ScoredText], place: int, depth: int) -> list[Candidate]:
    """Equal left rows have different `place`s, so they start at different copies, and each can be assigned its own."""
    candidates = [
        Candidate(text.copies[(place + i) % len(text.copies)], text.score, text.identical)
        for text in scored
        for i in range(min(len(text.copies), depth))
    ]
    return candidates[: 2 * depth]


def _decide(rule: DecisionRule, free: list[Candidate], text: str, right_texts: list[str]) -> None:
    if not free:
        return
    best = free[0]
    tied = any(other.ties_with(best, rule.tie_margin) for other in free[1:])
    if not tied and rule.is_match(text, right_texts[best.row], best.score):
        best.decision = MATCH
    else:
        for candidate in free:
            candidate.decision = REVIEW


def _review_contested(winner: Candidate, rivals: list[Candidate], rule: DecisionRule) -> None:
    """Send a match to review if an unassigned left row scores as high against the same right row."""
    for rival in rivals:
        if rival is not winner and rival.score >= rule.cutoffs.review and rival.ties_with(winner, rule.tie_margin):
            rival.decision = winner.decision = REVIEW


def _assign(ranked: list[list[Candidate]], minimum: float) -> dict[int, int]:
    """Each right row's left row, chosen so that the scores above `minimum` have the greatest sum."""
    edges = [
        (row, c.row, c.score - minimum + 1e-4 * (1 + c.identical))
        for row, candidates in enumerate(ranked)
        for c in candidates
        if c.score >= minimum
    ]
    left, right, gains = np.array(edges).reshape(-1, 3).T
    return best_assignment(left.astype(int), right.astype(int), gains)
