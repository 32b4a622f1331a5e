"""What the seed matches of two tables say about those tables.

Seeds are the first pass's confident matches.

It is the maximisation step of Fellegi and Sunter's model, for each word: how often does a true pair
lack this word, and which word does it have in its place? A row is never judged by what its own
match contributed: rows are put in folds by their nearest candidate, and each fold reads the counts
of the others.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assin_sts.features.base import ratios
from assin_sts.features.records.alignment import Side
from assin_sts.features.records.relations import Relation
from assin_sts.features.records.vocabulary import Kind
from assin_sts.matching.compare.competition import Competition
from assin_sts.matching.compare.texts import ComparedPairs, log_count
from assin_sts.matching.compare.words import TextTables
from assin_sts.matching.hashes import combined
from assin_sts.matching.pairs import Columns, Pairs
from assin_sts.runtime.arrays import group_max, group_sum, look_up, opens_group

_FOLDS = 6
_CONFIDENT = 0.4  # a first candidate under this probability is no seed
_USUAL_DROP_RATE = 0.15  # of a word, before the tables are seen
_USUAL_EVENT_RATE = 0.075  # of each kind of difference among true pairs, before the tables are seen
# How much evidence the prior of a word, and of anything wider, is worth.
_PRIOR_TOKENS, _PRIOR_PAIRS = 1.5, 4
_PROFILE = ("by_spelling", "left_coverage", "right_coverage", "letters_of_longer")
_EVENTS = (
    "unmatched_symbol",
    "unmatched_suffix",
    "unmatched_number_first",
    "unmatched_factor",
    "unmatched_short_first",
    "code_missing",
)


@dataclass(frozen=True, eq=False)
class FoldCounts:
    """Sums by key, which leave out one fold."""

    keys: np.ndarray
    others: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, folds: np.ndarray, weights: np.ndarray) -> "FoldCounts":
        keys, places = np.unique(keys, return_inverse=True)
        sums = group_sum(places * _FOLDS + folds, weights, (len(keys) + 1) * _FOLDS).reshape(
            -1, _FOLDS
        )
        return cls(keys, (sums.sum(axis=1, keepdims=True) - sums).clip(0).astype(np.float32))

    def outside(self, keys: np.ndarray, folds: np.ndarray) -> np.ndarray:
        return np.asarray(self.others[look_up(self.keys, keys), folds])


def _word_class(tables: TextTables, side: Side, tokens: np.ndarray | slice) -> np.ndarray:
    rarity = np.searchsorted([0.45, 0.75], tables.weight_if_unmatched[side.word[tokens]])
    return np.asarray(
        (side.column[tokens].astype(int) * len(Kind) + side.kind[tokens]) * 3 + rarity
    )


@dataclass(frozen=True, eq=False)
class DropRates:
    """How often each word of one table is missing from its row's partner.

    A rare word follows words of its class.
    """

    words: list[FoldCounts]  # how often it was dropped, and how often it was seen
    classes: list[FoldCounts]

    @classmethod
    def fit(
        cls, tables: TextTables, side: Side, folds: np.ndarray, weights: np.ndarray
    ) -> "DropRates":
        folds, weights = folds[side.pair], weights[side.pair]
        every_key = tables.words.term[side.word], _word_class(tables, side, slice(None))
        return cls(
            *(
                [FoldCounts.of(keys, folds, w) for w in (weights * side.is_unmatched, weights)]
                for keys in every_key
            )
        )

    def of_tokens(
        self, tables: TextTables, side: Side, tokens: np.ndarray, folds: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The number of drops, and their rate."""
        classes = _word_class(tables, side, tokens)
        dropped, seen = (counts.outside(classes, folds) for counts in self.classes)
        prior = (dropped + _PRIOR_PAIRS * _USUAL_DROP_RATE) / (seen + _PRIOR_PAIRS)
        place = look_up(self.words[0].keys, tables.words.term[side.word[tokens]])
        dropped, seen = (counts.others[place, folds] for counts in self.words)
        return dropped, (dropped + _PRIOR_TOKENS * prior) / (seen + _PRIOR_TOKENS)


@dataclass(frozen=True, eq=False)
class TermStatistics:
    drops: list[DropRates]  # of the left table and of the right one
    replacements: FoldCounts
    event_rates: np.ndarray  # by fold and event
    profile: np.ndarray  # each `_PROFILE` feature of the seeds, sorted
    profile_weights: np.ndarray  # the weight of the seeds up to each of those values
    competition: Competition

    @classmethod
    def fit(cls, sample: Sequence[ComparedPairs], probability: np.ndarray) -> "TermStatistics":
        """`sample` has some records with all their candidates, which the first pass has rated."""
        tables = sample[0].tables
        candidates = Pairs.joined([pairs.candidates for pairs in sample])
        best = np.lexsort((-probability, candidates.left))[opens_group(candidates.left)]
        seeds = best[probability[best] > _CONFIDENT]
        pairs = ComparedPairs(tables, candidates.take(seeds))
        weights = probability[seeds]
        folds = _folds(candidates)[seeds]

        def column(name: str) -> np.ndarray:
            return np.concatenate([one.columns[name] for one in sample])

        i, j = pairs.alignment.unmatched_a, pairs.alignment.unmatched_b
        replacements = combined(
            tables.words.term[pairs.a.word[i]], tables.words.term[pairs.b.word[j]]
        )
        owners = pairs.a.pair[i]
        in_other_folds = (folds[:, None] != np.arange(_FOLDS)) * weights[:, None]
        events = in_other_folds.T @ np.vstack([_events(one) for one in sample])[seeds]
        seen = in_other_folds.sum(axis=0)[:, None]
        profile = np.array([column(name)[seeds] for name in _PROFILE])
        below = weights[np.argsort(profile, kind="stable")].cumsum(axis=1)
        return cls(
            drops=[DropRates.fit(tables, side, folds, weights) for side in (pairs.a, pairs.b)],
            replacements=FoldCounts.of(replacements, folds[owners], weights[owners]),
            event_rates=(events + _PRIOR_PAIRS * _USUAL_EVENT_RATE) / (seen + _PRIOR_PAIRS),
            profile=np.sort(profile),
            profile_weights=np.pad(below, ((0, 0), (1, 0))),
            competition=Competition.fit(candidates, column("right_coverage"), pairs, weights),
        )

    def columns(self, pairs: ComparedPairs) -> Columns:
        folds, tables = _folds(pairs.candidates), pairs.tables
        drops, rates = [], []  # for each token of each side
        for side, known in zip((pairs.a, pairs.b), self.drops, strict=True):
            found, unmatched = np.zeros((2, len(side.word))), np.flatnonzero(side.is_unmatched)
            found[:, unmatched] = known.of_tokens(
                tables, side, unmatched, folds[side.pair[unmatched]]
            )
            drops.append(found[0])
            rates.append(found[1])
        columns: Columns = {}
        unusual = []  # for each token of each side, how much it matters that it is unmatched
        sides = zip(
            ("left", "right"),
            (pairs.a, pairs.b),
            rates,
            self._replaced(pairs, folds, drops),
            strict=True,
        )
        for name, side, drop_rate, replaced in sides:
            unmatched = np.flatnonzero(side.is_unmatched)
            owners, weight = side.pair[unmatched], tables.weight[side.word[unmatched]]
            rate = np.maximum(drop_rate[unmatched], replaced[unmatched]).clip(1e-3, 1)
            unusual.append(
                group_sum(
                    unmatched,
                    weight * (1 - rate) * (side.kind[unmatched] == Kind.WORD),
                    len(side.word),
                )
            )
            missing = group_sum(owners, weight * (1 - rate), pairs.size)
            shared = np.expm1(pairs.columns[f"{name}_shared_weight"])
            columns |= {
                f"{name}_surprise": log_count(group_sum(owners, -np.log(rate), pairs.size)),
                f"{name}_greatest_surprise": group_max(owners, -np.log(rate), pairs.size),
                f"{name}_unusual_unmatched_weight": log_count(missing),
                f"{name}_fitted_coverage": ratios(shared, shared + missing),
                f"{name}_replaced_weight": log_count(
                    group_sum(owners, weight * replaced[unmatched], pairs.size)
                ),
            }
        i, j = pairs.alignment.unmatched_a, pairs.alignment.unmatched_b
        both = np.minimum(unusual[0][i], unusual[1][j])
        columns["unusual_on_both_sides"] = group_max(pairs.a.pair[i], both, pairs.size)
        columns["unusual_replacement"] = group_max(
            pairs.a.pair[i], both * pairs.alignment.unmatched_in_one_slot, pairs.size
        )
        surprises = -np.log(self.event_rates[folds]) * _events(pairs)
        columns |= {
            "event_surprise": log_count(surprises.sum(axis=1)),
            "greatest_event": surprises.max(axis=1),
        }
        return columns | self._against_seeds(pairs) | self.competition.columns(pairs)

    def _replaced(
        self, pairs: ComparedPairs, folds: np.ndarray, drops: list[np.ndarray]
    ) -> list[np.ndarray]:
        """For each token, how regularly these tables write it as one of the other side's unmatched
        words.
        """
        a, b, i, j, term = (
            pairs.a,
            pairs.b,
            pairs.alignment.unmatched_a,
            pairs.alignment.unmatched_b,
            pairs.tables.words.term,
        )
        possible = (drops[0][i] > 0) & (drops[1][j] > 0)
        i, j = i[possible], j[possible]
        together = self.replacements.outside(
            combined(term[a.word[i]], term[b.word[j]]), folds[a.pair[i]]
        )
        rate = (together / (np.sqrt(drops[0][i] * drops[1][j]) + 1)).clip(max=1)
        return [group_max(i, rate, len(a.word)), group_max(j, rate, len(b.word))]

    def _against_seeds(self, pairs: ComparedPairs) -> Columns:
        """Where each pair stands among the seed matches."""
        seeds, columns = self.profile_weights[0, -1], {}
        for name, values, below in zip(_PROFILE, self.profile, self.profile_weights, strict=True):
            own = pairs.columns[name]
            place = np.searchsorted(values, own + 1e-4)
            columns[f"{name}_quantile"] = (below[place] + _PRIOR_PAIRS * own**2) / (
                seeds + _PRIOR_PAIRS
            )
        return columns


def _folds(candidates: Pairs) -> np.ndarray:
    opens = opens_group(candidates.left)
    return np.asarray(candidates.right[opens][opens.cumsum() - 1] % _FOLDS)


def _events(pairs: ComparedPairs) -> np.ndarray:
    """Which contrasts, inexact relations and small differences each pair has, and which first words
    are unmatched.
    """
    unmatched_starts = [pairs.columns[f"{side}_first_word"] == 0 for side in ("left", "right")]
    small = [pairs.columns[f"{side}_{name}"] > 0 for side in ("left", "right") for name in _EVENTS]
    return np.column_stack(
        [
            pairs.contrasts,
            pairs.relation_masses[:, Relation.SYNONYM :] > 0,
            *unmatched_starts,
            *small,
        ]
    )
