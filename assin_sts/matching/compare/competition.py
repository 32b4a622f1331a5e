"""The picture of the whole table: which left records want each right record, and how a row with no
partner looks.

It is taken once, from the fitted rows. A row's own part is left out, so a new row and a fitted row
are judged alike.
"""

from dataclasses import dataclass

import numpy as np

from assin_sts.matching.compare.texts import ComparedPairs, log_count
from assin_sts.matching.hashes import Totals, combined
from assin_sts.matching.pairs import Columns, Pairs
from assin_sts.runtime.arrays import group_sum, look_up, rank_in_group

_PRIOR_PAIRS = 4  # how much evidence each prior is worth
# At this coverage, a left text holds a whole right one, as a Pix line holds a bank's name.
_HELD = 0.85


@dataclass(frozen=True, eq=False)
class Competition:
    # The share of seed matches whose right record is in another seed match too.
    shared_partners: float
    claims: Totals  # by right record, the probability of its seed matches
    own_claims: Totals  # by pair
    # By right record and term: the seed matches that have this word on the left alone.
    aliases: Totals
    nearest_rows: Totals  # by right record: the nearness of its nearest left record
    second_rows: Totals  # and of the next one
    nearest_pairs: np.ndarray  # the pairs of the first kind, sorted
    # By right record: the rows that hold its whole text, and have another seed match.
    passed_over: Totals
    second_candidates: np.ndarray  # the nearness of each row's second candidate, sorted

    @classmethod
    def fit(
        cls, every: Pairs, coverage: np.ndarray, seeds: ComparedPairs, weights: np.ndarray
    ) -> "Competition":
        """`coverage` is that of each pair's right text, and `weights` has the
        seeds' probabilities.
        """
        tables, right, nearness = seeds.tables, seeds.candidates.right, every["nearness"]
        claims = Totals.of(right, weights)
        shared = (claims[right] - weights).clip(0, 1) @ weights
        unmatched = np.flatnonzero(seeds.a.is_unmatched)
        owners, terms = seeds.a.pair[unmatched], tables.words.term[seeds.a.word[unmatched]]
        once = np.unique(combined(owners, terms), return_index=True)[1]
        seed = look_up(seeds.candidates.left, every.left)
        passed = (coverage > _HELD) & (seed >= 0) & (np.append(right, -1)[seed] != every.right)
        order = np.lexsort((-nearness, every.right))
        nearest, second = (order[rank_in_group(every.right[order]) == rank] for rank in (0, 1))
        return cls(
            shared_partners=float((shared + _PRIOR_PAIRS / 4) / (weights.sum() + _PRIOR_PAIRS)),
            claims=claims,
            own_claims=Totals.of(
                combined(tables.left_hashes[seeds.candidates.left], right), weights
            ),
            aliases=Totals.of(combined(right[owners[once]], terms[once]), weights[owners[once]]),
            nearest_rows=Totals.of(every.right[nearest], nearness[nearest]),
            second_rows=Totals.of(every.right[second], nearness[second]),
            nearest_pairs=np.sort(
                combined(tables.left_hashes[every.left[nearest]], every.right[nearest])
            ),
            passed_over=Totals.of(every.right[passed], weights[seed[passed]]),
            second_candidates=np.sort(nearness[rank_in_group(every.left) == 1]),
        )

    def columns(self, pairs: ComparedPairs) -> Columns:
        """Other rows that want this candidate are competitors if partners are rarely shared, and
        else support.
        """
        tables, right, nearness, a = (
            pairs.tables,
            pairs.candidates.right,
            pairs.candidates["nearness"],
            pairs.a,
        )
        codes, exclusive = (
            combined(tables.left_hashes[pairs.candidates.left], right),
            (1 - self.shared_partners) ** 4,
        )
        own, unmatched = self.own_claims[codes], np.flatnonzero(a.is_unmatched)
        claims = (self.claims[right] - own).clip(0)
        votes = self.aliases[
            combined(right[a.pair[unmatched]], tables.words.term[a.word[unmatched]])
        ]
        support = (votes - own[a.pair[unmatched]]).clip(0, 1) * tables.weight[a.word[unmatched]]
        is_nearest = look_up(self.nearest_pairs, codes) >= 0
        lead = (
            nearness - np.where(is_nearest, self.second_rows[right], self.nearest_rows[right])
        ).clip(-0.3, 0.3)
        below = np.searchsorted(self.second_candidates, nearness)
        return {
            "taken": claims.clip(max=1) * exclusive,
            "popular": log_count(claims.clip(max=10)) * self.shared_partners,
            "passed_over": (passed := (self.passed_over[right] - 1).clip(0))
            / (passed + claims + 2),
            "known_alias_weight": log_count(group_sum(a.pair[unmatched], support, pairs.size)),
            "lead_over_rows": 3 * lead * exclusive,
            "second_quantile": (below + _PRIOR_PAIRS * nearness)
            / (len(self.second_candidates) + _PRIOR_PAIRS),
        }
