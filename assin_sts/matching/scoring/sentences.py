"""Sentences and questions can say the same in other words, so the default scorer reads the ones that are in doubt."""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from assin_sts.matching.arrays import joined, take
from assin_sts.matching.scoring.differences import NO_CONFLICT
from assin_sts.matching.scoring.network import softmax
from assin_sts.matching.scoring.rating import Ranker, RatedPairs
from assin_sts.runtime.arrays import cross, group_any, group_max, rank_in_group
from assin_sts.runtime.notices import notice
from assin_sts.text.nearest import nearest_dense
from assin_sts.text.normalisation import fold

if TYPE_CHECKING:
    from assin_sts.matching.scoring.bulk import BulkScorer

MAX_TEXTS = 20_000  # that the encoder reads, unless the search is exact: about a minute
_DEPTH = 5  # candidates from the words, and as many from the meaning
# Names, products and titles seldom have any of these: a question, a pronoun, a common verb, or an opening article.
_SENTENCE = re.compile(
    r"""\?|^(?:o|a|os|as|um|uma|nao)\ \w+\ \w+\ \w
    | \b(?:eu|voce|ele|ela|eles|elas|meu|meus|minha|minhas|como|quando|onde|qual|quais|quanto|porque
      |esta|estao|estou|estava|foi|foram|sera|tem|tenho|ha|vai|vou|pode|posso|podem|deve|devo|quero|preciso|gostaria
      |consigo|fazer|ser|ter|\w{3,}(?:aram|eram|iram|amos))\b""",
    re.VERBOSE,
)
_SENTENCE_SHARE = 0.3
_REWORDINGS = 10  # of one right text, that speak for it
_USUAL_LIKENESS, _LEAD_GAIN = 2.3, 8  # turn the plain sum of four similarities, each up to about 1, into log odds
Signals = dict[str, np.ndarray]


def has_sentences(texts: Sequence[str]) -> bool:
    sample = texts[:: len(texts) // 500 + 1]
    found = sum(text.count(" ") >= 2 and (" é " in text or bool(_SENTENCE.search(fold(text)))) for text in sample)
    return bool(sample) and found >= _SENTENCE_SHARE * len(sample)


@cache
def _scorer() -> "BulkScorer":
    from assin_sts.matching.scoring.bulk import BulkScorer
    from assin_sts.models.handle import ModelHandle

    return BulkScorer(ModelHandle())


def _likeness(signals: Signals) -> np.ndarray:
    return np.asarray(signals["score"] / 4 + signals["cosine"] + signals["by_spelling"] + signals["coverage"])


def _shared_by_competitors(doubt: np.ndarray, likeness: np.ndarray, left: np.ndarray) -> np.ndarray:
    """A doubt about a row's most alike candidate is no reason to prefer a less alike one, so the others get it too."""
    size = int(left.max(initial=0)) + 1
    leads = likeness == group_max(left, likeness, size)[left]
    return np.maximum(doubt, group_max(left, doubt * leads, size)[left])


class Rewordings(NamedTuple):
    """Fitted rows that lead clearly to one right record, sorted by that record."""

    right: np.ndarray
    probability: np.ndarray
    left_hash: np.ndarray
    vectors: np.ndarray


class Reading(NamedTuple):
    pairs: RatedPairs
    signals: Signals
    vectors: np.ndarray  # for each left record


@dataclass(frozen=True, eq=False)
class Sentences:
    weights: dict[str, float]
    vectors: np.ndarray  # of the right records
    rewordings: Rewordings | None

    @classmethod
    def fit(
        cls, ranker: Ranker, rated: RatedPairs, weights: dict[str, float], reads_all: bool
    ) -> tuple["Sentences | None", RatedPairs]:
        index = ranker.search.index
        if not reads_all and len(ranker.search.queries.texts) + len(index) > MAX_TEXTS:
            notice("too_many_sentences", limit=MAX_TEXTS)
            return None, rated
        with _scorer().keeping_texts():
            fitted, reading = cls.fit_reading(ranker, rated, weights)
        return fitted, fitted._blended(ranker, rated, reading)

    @classmethod
    def fit_reading(cls, ranker: Ranker, rated: RatedPairs, weights: dict[str, float]) -> tuple["Sentences", Reading]:
        plain = cls(weights, _scorer().vectors(ranker.search.index.texts.joined), None)
        pairs, signals, vectors = reading = plain._read(ranker, rated, None)
        probability = softmax(_LEAD_GAIN * (_likeness(signals) - _USUAL_LIKENESS), pairs.left)
        sure = np.flatnonzero(probability > 0.5)
        sure = sure[np.lexsort((-probability[sure], pairs.right[sure]))]
        sure = sure[rank_in_group(pairs.right[sure]) < _REWORDINGS]
        left, hashes = pairs.left[sure], ranker.search.queries.texts.hashes
        rewordings = Rewordings(pairs.right[sure], probability[sure], hashes[left], vectors[left])
        return replace(plain, rewordings=rewordings), reading

    @staticmethod
    def keeping_texts() -> AbstractContextManager[None]:
        return _scorer().keeping_texts()

    def reread(self, ranker: Ranker, rated: RatedPairs, extra: tuple[np.ndarray, np.ndarray] | None) -> RatedPairs:
        with _scorer().keeping_texts():
            return self._blended(ranker, rated, self._read(ranker, rated, extra))

    def _blended(self, ranker: Ranker, rated: RatedPairs, reading: Reading) -> RatedPairs:
        """Replace the candidates of the rows that were read."""
        signals = self.signals(ranker, reading)
        log_odds = np.sum([weight * signals[name] for name, weight in self.weights.items()], axis=0)
        read = reading.pairs._replace(partner=log_odds, same=log_odds)
        both = joined([take(rated, ~np.isin(rated.left, read.left)), read])
        return take(both, np.argsort(both.left, kind="stable"))

    def _read(self, ranker: Ranker, rated: RatedPairs, extra: tuple[np.ndarray, np.ndarray] | None) -> Reading:
        """The candidates by words and by meaning of the left records that have no copy on the right."""
        from assin_sts.features.groups.negation import antonyms
        from assin_sts.features.groups.polarity import with_verbs

        search, scorer = ranker.search, _scorer()
        lefts, rights = search.queries.texts.joined, search.index.texts.joined
        has_copy = rated.differences.identical & (not ranker.is_self_join)  # in one table it may have a rewording too
        in_doubt = ~group_any(rated.left[has_copy], len(lefts))
        rows, vectors = np.flatnonzero(in_doubt), np.zeros((len(lefts), self.vectors.shape[1]), np.float32)
        if len(rows):
            vectors[rows] = scorer.vectors([lefts[row] for row in rows])
        order = np.lexsort((-rated.partner, rated.left))
        best = order[rank_in_group(rated.left[order]) < _DEPTH]
        found = [
            (rated.left[best], rated.right[best]),
            self._by_meaning(ranker, rows, vectors),
            *([extra] if extra else []),
        ]
        left, right = np.hstack(found)
        read = ranker.rate(search.measured(left[in_doubt[left]], right[in_doubt[left]]))
        pairs = [(lefts[i], rights[j]) for i, j in zip(read.left.tolist(), read.right.tolist(), strict=True)]
        scores, coverages = np.array(scorer.scores_and_coverages(pairs, rights)).reshape(-1, 2).T
        differences, nearly_equal = read.differences, read.by_spelling**2
        unmatched_right = np.array([len(words.split(",")) * bool(words) for words in differences.only_right])
        signals = {
            "bias": np.ones(len(scores)),
            "log_odds": 4 * np.arcsinh((read.same if ranker.is_self_join else read.partner) / 4),
            "by_spelling": read.by_spelling,
            "score": scores,
            "cosine": np.vecdot(vectors[read.left], self.vectors[read.right]),
            "coverage": coverages,
            # An encoder gives a near copy a high score, even if the one word that differs changes its meaning.
            "conflict": nearly_equal * (differences.conflict != NO_CONFLICT),
            "antonyms": nearly_equal * np.array([bool(antonyms(with_verbs(a), with_verbs(b))) for a, b in pairs]),
        }
        # The replaced word may be a synonym.
        replaced = nearly_equal * (differences.words - differences.shared == 1) * (unmatched_right == 1)
        signals["one_word_replaced"] = _shared_by_competitors(replaced, _likeness(signals), read.left)
        return Reading(read, signals, vectors)

    def _by_meaning(self, ranker: Ranker, rows: np.ndarray, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        queries, (order, starts) = ranker.search.queries, ranker.search.index.by_block
        found = [np.empty((2, 0), dtype=int)]
        for block in np.unique(queries.texts.blocks[rows]):
            own, items = rows[queries.texts.blocks[rows] == block], order[starts[block] : starts[block + 1]]
            if len(items):
                depth = _DEPTH + (queries.own is not None)
                near = items[nearest_dense(vectors[own], self.vectors[items], depth, steady=True)]
                found.append(np.array([np.repeat(own, near.shape[1]), near.ravel()]))
        left, right = np.hstack(found)
        return left, right

    def signals(self, ranker: Ranker, reading: Reading) -> Signals:
        """Adds how much nearer a row is to the other rewordings of a candidate than to the candidate itself."""
        assert self.rewordings
        known, pairs, cosines = self.rewordings, reading.pairs, reading.signals["cosine"]
        pair, other = cross(pairs.right, known.right, len(self.vectors))
        others = ranker.search.queries.texts.hashes[pairs.left[pair]] != known.left_hash[other]
        pair, other, near = pair[others], other[others], np.zeros(others.sum())
        for start in range(0, len(pair), 4096):
            part = slice(start, start + 4096)
            near[part] = np.vecdot(reading.vectors[pairs.left[pair[part]]], known.vectors[other[part]])
        closer = group_max(pair, known.probability[other] * (near - cosines[pair]), len(cosines))
        return reading.signals | {"through_neighbours": closer}
