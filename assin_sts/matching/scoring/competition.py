"""The picture of the whole table: which left records want each right record, and how a row with no partner looks.

It is taken once, from the fitted rows. A row's own part is left out, so a new row and a fitted row are judged alike.
"""

from dataclasses import dataclass

import numpy as np

from assin_sts.matching.blocking.texts import Candidates
from assin_sts.matching.hashes import Totals, combined
from assin_sts.matching.scoring.pair_features import Columns, ComparedPairs, log_count
from assin_sts.runtime.arrays import group_sum, look_up, opens_group, rank_in_group

_PRIOR_PAIRS = 4  # how much evidence each prior is worth


@dataclass(frozen=True, eq=False)
class Competition:
    partner_share: float
    shared_partners: float  # the share of seed matches whose right record is in another seed match too
    mutual_share: float  # the share of rows that are the nearest row of their nearest candidate
    claims: Totals  # by right record, the probability of its seed matches
    own_claims: Totals  # by pair
    aliases: Totals  # by right record and term: the seed matches that have this word on the left alone
    nearest_rows: Totals  # by right record: the nearness of its nearest left record
    second_rows: Totals  # and of the next one
    nearest_pairs: np.ndarray  # the pairs of the first kind, sorted
    passed_over: Totals  # by right record: the rows that hold its whole text, and have another seed match
    second_candidates: np.ndarray  # the nearness of each row's second candidate, sorted

    @classmethod
    def fit(
        cls, every: Candidates, best: np.ndarray, is_held: np.ndarray, seeds: ComparedPairs, weights: np.ndarray
    ) -> "Competition":
        """`best` has each row's highest probability, and `weights` has those of the seeds.

        `is_held` says in which pairs the left text holds the whole right one, as a Pix line holds the payee's bank.
        """
        tables, right = seeds.tables, seeds.candidates.right
        claims = Totals.of(right, weights)
        shared = (claims[right] - weights).clip(0, 1) @ weights
        unmatched = np.flatnonzero(seeds.a.is_unmatched)
        owners, terms = seeds.a.pair[unmatched], tables.words.term[seeds.a.word[unmatched]]
        once = np.unique(combined(owners, terms), return_index=True)[1]
        seed = look_up(seeds.candidates.left, every.left)
        passed = is_held & (seed >= 0) & (np.append(right, -1)[seed] != every.right)
        order = np.lexsort((-every.nearness, every.right))
        nearest, second = (order[rank_in_group(every.right[order]) == rank] for rank in (0, 1))
        return cls(
            float((best.sum() + _PRIOR_PAIRS / 2) / (len(best) + _PRIOR_PAIRS)),
            float((shared + _PRIOR_PAIRS / 4) / (weights.sum() + _PRIOR_PAIRS)),
            float((opens_group(every.left)[nearest].sum() + _PRIOR_PAIRS / 2) / (len(best) + _PRIOR_PAIRS)),
            claims,
            Totals.of(combined(tables.left_hashes[seeds.candidates.left], right), weights),
            Totals.of(combined(right[owners[once]], terms[once]), weights[owners[once]]),
            Totals.of(every.right[nearest], every.nearness[nearest]),
            Totals.of(every.right[second], every.nearness[second]),
            np.sort(combined(tables.left_hashes[every.left[nearest]], every.right[nearest])),
            Totals.of(every.right[passed], weights[seed[passed]]),
            np.sort(every.nearness[rank_in_group(every.left) == 1]),
        )

    def columns(self, pairs: ComparedPairs) -> Columns:
        """Other rows that want this candidate are competitors if partners are rarely shared, and else support."""
        tables, right, nearness, a = pairs.tables, pairs.candidates.right, pairs.candidates.nearness, pairs.a
        codes, exclusive = combined(tables.left_hashes[pairs.candidates.left], right), (1 - self.shared_partners) ** 4
        own, unmatched = self.own_claims[codes], np.flatnonzero(a.is_unmatched)
        claims = (self.claims[right] - own).clip(0)
        votes = self.aliases[combined(right[a.pair[unmatched]], tables.words.term[a.word[unmatched]])]
        support = (votes - own[a.pair[unmatched]]).clip(0, 1) * tables.weight[a.word[unmatched]]
        is_nearest = look_up(self.nearest_pairs, codes) >= 0
        lead = (nearness - np.where(is_nearest, self.second_rows[right], self.nearest_rows[right])).clip(-0.3, 0.3)
        below = np.searchsorted(self.second_candidates, nearness)
        return {
            "partner_share": np.full(pairs.size, self.partner_share),
            "mutual_share": np.full(pairs.size, self.mutual_share),
            "taken": claims.clip(max=1) * exclusive,
            "popular": log_count(claims.clip(max=10)) * self.shared_partners,
            "passed_over": (passed := (self.passed_over[right] - 1).clip(0)) / (passed + claims + 2),
            "known_alias_weight": log_count(group_sum(a.pair[unmatched], support, pairs.size)),
            "lead_over_rows": 3 * lead * exclusive,
            "second_quantile": (below + _PRIOR_PAIRS * nearness) / (len(self.second_candidates) + _PRIOR_PAIRS),
        }
