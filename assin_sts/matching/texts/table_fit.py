"""What the confident matches of two tables say about those tables. No labels are needed.

It is the maximisation step of Fellegi and Sunter's model, for each word: how often does a true pair lack this word, and
which word does it have in its place? A row is never judged by what its own match contributed: rows are put in folds by
their nearest candidate, and each fold reads the counts of the others.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from assin_sts.features.base import ratios
from assin_sts.features.records.alignment import Side
from assin_sts.features.records.relations import Relation
from assin_sts.features.records.vocabulary import Kind
from assin_sts.matching.texts.network import ListNetwork, probabilities
from assin_sts.matching.texts.pair_features import Columns, ComparedPairs, as_matrix, log_count
from assin_sts.matching.texts.search import Candidates
from assin_sts.matching.texts.tables import TextTables
from assin_sts.runtime.arrays import group_max, group_sum, look_up, opens_group

_FOLDS = 6
_CONFIDENT = 0.4  # a first candidate under this probability teaches nothing
_USUAL_DROP_RATE = 0.15
_PRIOR_TOKENS, _PRIOR_PAIRS = 1.5, 4  # how much evidence the prior of a word, and of anything wider, is worth
_PROFILE = ("by_spelling", "left_coverage", "right_coverage", "letters_of_longer")


class FoldCounts:
    """Sums by key, which can leave out one fold."""

    def __init__(self, keys: np.ndarray, folds: np.ndarray, weights: np.ndarray) -> None:
        self._keys, places = np.unique(keys, return_inverse=True)
        sums = group_sum(places * _FOLDS + folds, weights, (len(self._keys) + 1) * _FOLDS).reshape(-1, _FOLDS)
        self._others = (sums.sum(axis=1, keepdims=True) - sums).clip(0).astype(np.float32)

    def outside(self, keys: np.ndarray, folds: np.ndarray) -> np.ndarray:
        return np.asarray(self._others[look_up(self._keys, keys), folds])


class DropRates:
    """How often each word of one table is missing from its row's partner. A rare word follows words of its class."""

    def __init__(self, tables: TextTables, side: Side, folds: np.ndarray, weights: np.ndarray) -> None:
        self._word_class = tables.vocabulary.kind * 3 + np.searchsorted([0.45, 0.75], tables.weight_if_lone)
        folds, weights = folds[side.pair], weights[side.pair] * side.counts
        self._words = [FoldCounts(side.word, folds, w) for w in (weights * side.is_lone, weights)]
        self._classes = [
            FoldCounts(self._class(side, slice(None)), folds, w) for w in (weights * side.is_lone, weights)
        ]

    def _class(self, side: Side, tokens: np.ndarray | slice) -> np.ndarray:
        return side.column[tokens].astype(int) * 3 * len(Kind) + self._word_class[side.word[tokens]]

    def drops(self, words: np.ndarray, folds: np.ndarray) -> np.ndarray:
        return self._words[0].outside(words, folds)

    def rate(self, side: Side, tokens: np.ndarray, folds: np.ndarray) -> np.ndarray:
        dropped, seen = (counts.outside(self._class(side, tokens), folds) for counts in self._classes)
        prior = (dropped + _PRIOR_PAIRS * _USUAL_DROP_RATE) / (seen + _PRIOR_PAIRS)
        dropped, seen = (counts.outside(side.word[tokens], folds) for counts in self._words)
        return np.asarray((dropped + _PRIOR_TOKENS * prior) / (seen + _PRIOR_TOKENS))


class TableFit:
    def __init__(self, tables: TextTables, sample: Candidates, probability: np.ndarray, profile: np.ndarray) -> None:
        """`sample` has some left records with all their candidates, and `profile` has their `_PROFILE` features."""
        order = np.lexsort((-probability, sample.left))
        best = order[opens_group(sample.left)]
        self._partner_share = (probability[best].sum() + _PRIOR_PAIRS / 2) / (len(best) + _PRIOR_PAIRS)
        best = best[probability[best] > _CONFIDENT]
        pairs, weights, folds = ComparedPairs(tables, sample.take(best)), probability[best], _folds(sample)[best]
        self._size, self._matches = len(tables.vocabulary), weights.sum()
        self._profile, self._profile_weights = profile[best], weights
        self._drops = [DropRates(tables, side, folds, weights) for side in (pairs.a, pairs.b)]

        i, j = pairs.alignment.lone_a, pairs.alignment.lone_b
        codes, owners = pairs.a.word[i] * self._size + pairs.b.word[j], pairs.a.pair[i]
        self._replacements = FoldCounts(codes, folds[owners], weights[owners])
        in_fold = (folds[:, None] != np.arange(_FOLDS)) * weights[:, None]
        self._event_rates = (in_fold.T @ _events(pairs) + 0.3) / (in_fold.sum(axis=0)[:, None] + _PRIOR_PAIRS)

        levels = _field_agreement(pairs)[:, :, None] == np.arange(4)
        counts = np.einsum("pf,pcl->fcl", in_fold, levels)[:, :, 1:] + _PRIOR_PAIRS * np.array([0.1, 0.3, 0.6])
        self._field_surprise = np.pad(-np.log(counts / counts.sum(axis=2, keepdims=True)), ((0, 0), (0, 0), (1, 0)))

        self._choice = np.full(len(tables.left.records), -1)
        self._own_claim = np.zeros(len(tables.left.records))
        self._choice[sample.left[best]], self._own_claim[sample.left[best]] = sample.right[best], weights
        self._claims = group_sum(sample.right[best], weights, len(tables.right.records))
        shared = (self._claims[sample.right[best]] - weights).clip(0, 1)
        self._shared_partners = (shared @ weights + _PRIOR_PAIRS / 4) / (self._matches + _PRIOR_PAIRS)
        lone = np.flatnonzero(pairs.a.is_lone)
        _, once = np.unique(pairs.a.pair[lone] * self._size + pairs.a.word[lone], return_index=True)
        owners, words = pairs.a.pair[lone[once]], pairs.a.word[lone[once]]
        self._alias_keys, places = np.unique(sample.right[best][owners] * self._size + words, return_inverse=True)
        self._alias_votes = group_sum(places, weights[owners], len(self._alias_keys) + 1)

    def columns(self, pairs: ComparedPairs) -> Columns:
        folds = _folds(pairs.candidates)
        columns: Columns = {}
        sides = zip(("left", "right"), (pairs.a, pairs.b), self._drops, self._replaced(pairs, folds), strict=True)
        unusual = []  # for each token of each side, how much it matters that it is lone
        for name, side, drops, replaced in sides:
            lone = np.flatnonzero(side.is_lone)
            owners, weight = side.pair[lone], pairs.tables.weight[side.word[lone]]
            rate = np.maximum(drops.rate(side, lone, folds[owners]), replaced[lone]).clip(1e-3, 1)
            unusual.append(group_sum(lone, weight * (1 - rate) * (side.kind[lone] == Kind.WORD), len(side.word)))
            missing = group_sum(owners, weight * (1 - rate), pairs.size)
            shared = np.expm1(pairs.columns[f"{name}_shared_weight"])
            columns |= {
                f"{name}_surprise": log_count(group_sum(owners, -np.log(rate), pairs.size)),
                f"{name}_greatest_surprise": group_max(owners, -np.log(rate), pairs.size),
                f"{name}_unusual_lone_weight": log_count(missing),
                f"{name}_fitted_coverage": ratios(shared, shared + missing),
                f"{name}_replaced_weight": log_count(group_sum(owners, weight * replaced[lone], pairs.size)),
            }
        i, j = pairs.alignment.lone_a, pairs.alignment.lone_b
        both = np.minimum(unusual[0][i], unusual[1][j])
        columns["unusual_on_both_sides"] = group_max(pairs.a.pair[i], both, pairs.size)
        columns["unusual_replacement"] = group_max(pairs.a.pair[i], both * pairs.alignment.lone_in_one_slot, pairs.size)
        surprises = -np.log(self._event_rates[folds]) * _events(pairs)
        columns |= {"event_surprise": log_count(surprises.sum(axis=1)), "greatest_event": surprises.max(axis=1)}
        levels = _field_agreement(pairs)
        by_field = self._field_surprise[folds[:, None], np.arange(levels.shape[1]), levels]
        columns |= {
            "field_surprise": (by_field * (levels < 3)).max(axis=1),
            "absent_field": (by_field * (levels == 1)).max(axis=1),
        }
        return columns | self._against_matches(pairs) | self._other_claims(pairs)

    def _replaced(self, pairs: ComparedPairs, folds: np.ndarray) -> list[np.ndarray]:
        """For each token, how regularly these tables write it as one of the other side's lone words."""
        a, b, i, j = pairs.a, pairs.b, pairs.alignment.lone_a, pairs.alignment.lone_b
        drops_a, drops_b = np.zeros(len(a.word)), np.zeros(len(b.word))
        for side, drops, rates in ((a, drops_a, self._drops[0]), (b, drops_b, self._drops[1])):
            drops[side.is_lone] = rates.drops(side.word[side.is_lone], folds[side.pair[side.is_lone]])
        possible = (drops_a[i] > 0) & (drops_b[j] > 0)
        i, j = i[possible], j[possible]
        together = self._replacements.outside(a.word[i] * self._size + b.word[j], folds[a.pair[i]])
        rate = (together / (np.sqrt(drops_a[i] * drops_b[j]) + 1)).clip(max=1)
        return [group_max(i, rate, len(a.word)), group_max(j, rate, len(b.word))]

    def _against_matches(self, pairs: ComparedPairs) -> Columns:
        """Where each pair stands among the confident matches."""
        columns = {}
        for name, values in zip(_PROFILE, self._profile.T, strict=True):
            order = np.argsort(values, kind="stable")
            below = np.append(0, self._profile_weights[order].cumsum())
            place = np.searchsorted(values[order], pairs.columns[name] + 1e-4)
            columns[f"{name}_quantile"] = (below[place] + _PRIOR_PAIRS * pairs.columns[name] ** 2) / (
                self._matches + _PRIOR_PAIRS
            )
        return columns | {
            "partner_share": np.full(pairs.size, self._partner_share),
            "table_evidence": np.full(pairs.size, self._matches / (self._matches + 20)),
        }

    def _other_claims(self, pairs: ComparedPairs) -> Columns:
        """Other left records that chose this candidate: rivals if partners are rarely shared, and else support."""
        left, right, a = pairs.candidates.left, pairs.candidates.right, pairs.a
        own = self._own_claim[left] * (self._choice[left] == right)
        claims, lone = (self._claims[right] - own).clip(0), np.flatnonzero(a.is_lone)
        votes = self._alias_votes[look_up(self._alias_keys, right[a.pair[lone]] * self._size + a.word[lone])]
        support = (votes - own[a.pair[lone]]).clip(0, 1) * pairs.tables.weight[a.word[lone]]
        return {
            "taken": claims.clip(max=1) * (1 - self._shared_partners) ** 4,
            "popular": log_count(claims.clip(max=10)) * self._shared_partners,
            "known_alias_weight": log_count(group_sum(a.pair[lone], support, pairs.size)),
        }


def fit_tables(sample: Sequence[ComparedPairs], first_pass: ListNetwork) -> TableFit:
    chances = []
    for pairs in sample:
        rated = first_pass.rate(as_matrix(pairs.columns), pairs.lists)
        chances.append(expit(rated.same) if pairs.tables.is_self_join else probabilities(rated.partner, pairs.lists))
    candidates = Candidates(*map(np.concatenate, zip(*(pairs.candidates for pairs in sample), strict=True)))
    profile = np.vstack([np.column_stack([pairs.columns[name] for name in _PROFILE]) for pairs in sample])
    return TableFit(sample[0].tables, candidates, np.concatenate(chances), profile)


def _folds(candidates: Candidates) -> np.ndarray:
    opens = opens_group(candidates.left)
    return np.asarray(candidates.right[opens][opens.cumsum() - 1] % _FOLDS)


def _events(pairs: ComparedPairs) -> np.ndarray:
    """Which contrasts and inexact relations each pair has, and which first words are lone."""
    lone_starts = [pairs.columns[f"{side}_first_word"] == 0 for side in ("left", "right")]
    return np.column_stack([pairs.contrasts, pairs.relation_masses[:, Relation.SYNONYM :] > 0, *lone_starts])


def _field_agreement(pairs: ComparedPairs) -> np.ndarray:
    """For each pair and field: 0 if it is missing; else 1, 2 or 3 if none, some or all of its words agree."""
    a, size = pairs.a, pairs.size * pairs.tables.fields
    cells, weight = a.pair * pairs.tables.fields + a.field, pairs.tables.weight[a.word] * a.counts * a.is_content
    total = group_sum(cells, weight, size)
    coverage = ratios(group_sum(cells, weight * a.strength, size), total)
    return ((total > 0) * (1 + np.searchsorted([0.3, 0.85], coverage))).reshape(pairs.size, pairs.tables.fields)
