"""Choose each left row's partner by a sentence model's scores. Labels decide their own pairs, and teach nothing."""

from dataclasses import dataclass

import numpy as np

from assin_sts.matching.arrays import take
from assin_sts.matching.pairs import Pairs, TextState
from assin_sts.matching.resolution.links import MATCH, NONE, REVIEW, Entries, Links
from assin_sts.matching.resolution.rule import DecisionRule
from assin_sts.matching.review.placing import UNLABELLED, Verdicts
from assin_sts.matching.scoring.bulk import BulkScorer
from assin_sts.runtime.arrays import rank_in_group


@dataclass(eq=False)
class _Candidate:
    place: int  # among the pairs
    row: int  # in the right table
    score: float
    identical: bool
    decision: int = NONE

    def ties_with(self, leader: "_Candidate", margin: float) -> bool:
        """An identical text ties only with another identical text, however near the scores are."""
        return self.score >= leader.score - margin and self.identical >= leader.identical


@dataclass(frozen=True)
class ScoreResolver:
    scorer: BulkScorer
    rule: DecisionRule
    left_texts: list[str]
    right_texts: list[str]

    def resolve(self, pairs: Pairs, verdicts: Verdicts, top: int, one_to_one: bool) -> Links:
        pairs = self._with_scores(verdicts.added_to(pairs))
        left, right, (label, is_example) = pairs.left, pairs.right, verdicts.of_pairs(*pairs[:2])
        is_taken = np.isin(left, left[label == 1]) | (one_to_one & np.isin(right, right[label == 1]))
        ranked: dict[int, list[_Candidate]] = {}
        values = zip(
            left.tolist(),
            right.tolist(),
            pairs.probability.tolist(),
            (pairs.text == TextState.SAME).tolist(),
            strict=True,
        )
        for place, ((row, *rest), is_free) in enumerate(zip(values, ~is_taken & (label == UNLABELLED), strict=True)):
            if is_free:
                ranked.setdefault(row, []).append(_Candidate(place, *rest))
        self._decide_all(ranked, one_to_one)
        decision, rank = np.where(label == 1, MATCH, NONE), np.where(label == 1, -1, len(left))
        for candidates in ranked.values():
            for number, candidate in enumerate(candidates):
                decision[candidate.place], rank[candidate.place] = candidate.decision, number
        entries = Entries(pairs, pairs.probability, decision, label, is_example, np.zeros(len(left), dtype=bool))
        entries = take(entries, np.lexsort((rank, left)))
        is_shown = (rank_in_group(left) < top) | (entries.label == 1) | verdicts.refuses(*entries.pairs[:2])
        return Links.of(entries, is_shown, self.rule.cutoffs, has_probability=False)

    def _with_scores(self, pairs: Pairs) -> Pairs:
        """For the labelled pairs that the search did not find."""
        new, scores = np.flatnonzero(pairs.text == TextState.ABSENT), pairs.probability.copy()
        texts = [
            (self.left_texts[i], self.right_texts[j]) for i, j in zip(pairs.left[new], pairs.right[new], strict=True)
        ]
        scores[new] = np.nan_to_num(self.scorer.scores(texts), nan=self.rule.model.scale[0])
        return pairs._replace(probability=scores)

    def _decide_all(self, ranked: dict[int, list[_Candidate]], one_to_one: bool) -> None:
        rule, texts = self.rule, self.right_texts
        owners, claims = _assign(ranked, rule.cutoffs.review) if one_to_one else {}, dict[int, list[_Candidate]]()
        for row, candidates in ranked.items():
            if one_to_one:
                candidates.sort(key=lambda candidate: owners.get(candidate.row) != row)
                claims.setdefault(candidates[0].row, []).append(candidates[0])
            free = [c for c in candidates if c.score >= rule.cutoffs.review and owners.get(c.row, row) == row]
            # Copies of one text still compete if another row got them, because that assignment was arbitrary.
            free += [c for c in candidates if free and c not in free and texts[c.row] == texts[free[0].row]]
            tied = any(other.ties_with(free[0], rule.tie_margin) for other in free[1:])
            if free and not tied and rule.is_match(self.left_texts[row], texts[free[0].row], free[0].score):
                free[0].decision = MATCH
            else:
                for candidate in free:
                    candidate.decision = REVIEW
        # A match goes to review if an unassigned left row scores as high against the same right row.
        for row, owner in owners.items():
            winner = ranked[owner][0]
            for other in claims[row]:
                if (
                    other is not winner
                    and other.score >= rule.cutoffs.review
                    and other.ties_with(winner, rule.tie_margin)
                ):
                    other.decision = winner.decision = REVIEW


def _assign(ranked: dict[int, list[_Candidate]], minimum: float) -> dict[int, int]:
    """Each right row's left row, chosen so that the scores above `minimum` have the greatest sum."""
    edges = [
        (row, c.row, c.score - minimum + 1e-4 * (1 + c.identical))
        for row, candidates in ranked.items()
        for c in candidates
        if c.score >= minimum
    ]
    left, right, gains = np.array(edges).reshape(-1, 3).T
    return best_assignment(left.astype(int), right.astype(int), gains)


def best_assignment(left: np.ndarray, right: np.ndarray, gains: np.ndarray) -> dict[int, int]:
    """Choose pairs, no two with a row in common, for the greatest total gain. Give each chosen right row's left row."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    if not len(left):
        return {}
    # The solver pairs every left row, so each gets a private right row that stands for "no partner".
    width, alone = right.max() + 1, np.arange(left.max() + 1)
    # Whole numbers keep near ties from being decided by rounding inside the solver. A weight of 0 would be no edge.
    weights = np.append(np.round(gains * 1e4), np.zeros(len(alone))) + 1
    graph = csr_array((weights, (np.append(left, alone), np.append(right, width + alone))))
    chosen = min_weight_full_bipartite_matching(graph, maximize=True)
    return {int(j): int(i) for i, j in zip(*chosen, strict=True) if j < width}
