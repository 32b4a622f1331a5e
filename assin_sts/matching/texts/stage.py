"""The text stage of the matcher: from two tables' distinct texts to a probability for each candidate."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

from assin_sts.features.records.records import TextColumn
from assin_sts.matching.texts.network import probabilities
from assin_sts.matching.texts.pair_features import ComparedPairs
from assin_sts.matching.texts.rating import RatedPairs, Rater, compare_sample, fitted_rater, rate_all
from assin_sts.matching.texts.search import Candidates, Search
from assin_sts.matching.texts.sentences import SentenceReader, has_sentences
from assin_sts.matching.texts.shipped import shipped_matcher, word_table
from assin_sts.matching.texts.tables import TextTables
from assin_sts.matching.texts.teaching import MarkedTexts, learn_adjustment
from assin_sts.runtime.arrays import group_max, group_sum, opens_group
from assin_sts.runtime.notices import notice
from assin_sts.runtime.workers import IN_PROCESS, Workers

_IDENTICAL_LEAD = 7.0  # in log odds, over every rival and over "no partner"
_MISTYPED, _SPELLING_AT_EVEN_ODDS, _SPELLING_GAIN = 0.05, 0.6, 25
_ALIAS_LEAD = 5.0  # the same for a pair of texts that a mark has confirmed


class Texts(NamedTuple):
    """One table's distinct texts. Only texts of one block are compared."""

    columns: Sequence[TextColumn]
    blocks: np.ndarray

    def extended(self, columns: Sequence[Sequence[str]], blocks: np.ndarray) -> "Texts":
        longer = [old._replace(cells=[*old.cells, *new]) for old, new in zip(self.columns, columns, strict=True)]
        return Texts(longer, np.append(self.blocks, blocks))


@dataclass(frozen=True)
class TextSettings:
    top: int = 3
    exact: bool = False
    workers: Workers = IN_PROCESS


class TextMatches(NamedTuple):
    pairs: RatedPairs  # sorted by left record, and then by right record
    probability: np.ndarray
    is_alias: np.ndarray  # True if a mark confirmed this text for the right record, or a text that resembles it


def match_texts(left: Texts, right: Texts | None, settings: TextSettings, marked: MarkedTexts) -> TextMatches | None:
    """With no `right`, each pair has its own probability.

    Otherwise a left record's probabilities add up to 1 at most.
    """
    size = len((right or left).blocks)
    confirmed = np.flatnonzero(marked.same) if right else np.empty(0, dtype=int)
    if right and len(confirmed):  # a confirmed text becomes one more name of its partner
        right = right.extended(
            _as_right_cells(left, right, marked.left[confirmed]), right.blocks[marked.right[confirmed]]
        )
    with threadpool_limits(1, "blas"):  # the work is on threads of our own
        rated = _rate(left, right, settings, marked, size)
    if rated is None:
        return None
    is_alias = rated.right >= size
    rated = rated._replace(right=np.append(np.arange(size), marked.right[confirmed])[rated.right])
    log_odds = _with_certainties(rated, is_alias, competes=right is not None)
    chance = probabilities(log_odds, rated.left) if right else expit(log_odds)
    chance = _with_plain_spelling(rated, chance) if right else chance
    order = np.lexsort((-chance, rated.left * size + rated.right))
    opens = opens_group((rated.left * size + rated.right)[order])
    total = group_sum(opens.cumsum() - 1, chance[order], int(opens.sum()))
    return TextMatches(rated.take(order[opens]), total.clip(max=1), is_alias[order[opens]])


def _with_plain_spelling(rated: RatedPairs, chance: np.ndarray) -> np.ndarray:
    """If the network accepts no candidate, one that is far nearer in spelling than the rest may be mistyped."""
    no_partner = 1 - group_sum(rated.left, chance, int(rated.left[-1]) + 1)[rated.left]
    nearest = probabilities(_SPELLING_GAIN * (rated.by_spelling - _SPELLING_AT_EVEN_ODDS).astype(float), rated.left)
    return np.asarray(chance + _MISTYPED * no_partner * nearest)


def _as_right_cells(left: Texts, right: Texts, records: np.ndarray) -> list[list[str]]:
    """The left records' texts, each field in the first right column that has it."""
    fields = [column.field for column in right.columns]
    return [
        [
            " ".join(c.cells[record] for c in left.columns if c.field == field and place == fields.index(field))
            for record in records.tolist()
        ]
        for place, field in enumerate(fields)
    ]


def _rate(
    left: Texts, right: Texts | None, settings: TextSettings, marked: MarkedTexts, size: int
) -> RatedPairs | None:
    other, matcher = right or left, shipped_matcher()
    if not len(left.blocks) or not len(other.blocks):
        return None
    tables = TextTables(left.columns, right and right.columns, word_table())
    search = Search(tables, (left.blocks, other.blocks), settings.exact, settings.top)
    if not search.is_exact:
        notice("approximate_search")
    candidates = search.find()
    if len(marked.left):
        candidates = search.measured(np.append(candidates.left, marked.left), np.append(candidates.right, marked.right))
    if not len(candidates.left):
        return None
    texts = tables.left.texts, tables.right.texts
    reads_meaning = any(map(has_sentences, texts))
    if not reads_meaning:
        search.forget()
    sample, rest = compare_sample(tables, candidates)
    rater = fitted_rater(sample, matcher)
    if len(marked.left):
        rater = _taught(rater, candidates, marked, size)
    rated = rate_all(rater, sample, rest, settings.workers)
    if reads_meaning:
        rated = SentenceReader(rater, search, texts, settings.workers).reread(
            rated, matcher.sentence_weights, settings.exact
        )
    return rated


def _taught(rater: Rater, candidates: Candidates, marked: MarkedTexts, size: int) -> Rater:
    """The marked records are judged against the right table alone, without the names that marks added to it."""
    own = candidates.take(np.isin(candidates.left, marked.left) & (candidates.right < size))
    return rater.adjusted(learn_adjustment(rater, ComparedPairs(rater.tables, own), marked))


def _with_certainties(rated: RatedPairs, is_alias: np.ndarray, competes: bool) -> np.ndarray:
    """Identical texts lead all others, and tie among themselves. So does a text that a mark confirmed."""
    identical = rated.differences.identical
    lead = np.where(is_alias, _ALIAS_LEAD, _IDENTICAL_LEAD)
    if not competes:
        return np.where(identical, lead, rated.log_odds)
    best_rival = group_max(rated.left[~identical], rated.log_odds[~identical], int(rated.left[-1]) + 1)
    return np.where(identical, best_rival[rated.left] + lead, rated.log_odds)
