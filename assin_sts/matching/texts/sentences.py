"""Sentences and questions can say the same in other words, so the default scorer reads the ones that are in doubt."""

import re
from collections.abc import Sequence

import numpy as np

from assin_sts.errors import AssinError
from assin_sts.matching.texts.network import probabilities
from assin_sts.matching.texts.rating import RatedPairs, Rater, rate_all
from assin_sts.matching.texts.search import Search
from assin_sts.runtime.arrays import cross, group_any, group_max, rank_in_group
from assin_sts.runtime.notices import notice, warn
from assin_sts.runtime.workers import IN_PROCESS, Workers
from assin_sts.text.nearest import nearest_dense
from assin_sts.text.normalisation import fold

SIGNALS = ("bias", "log_odds", "by_spelling", "score", "cosine", "coverage", "through_neighbours")
MAX_TEXTS = 20_000  # that the encoder reads, unless the search is exact: about a minute
_SETTLED = 0.8  # the cosine by spelling above which a confident match needs no encoder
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


def has_sentences(texts: Sequence[str]) -> bool:
    sample = texts[:: len(texts) // 500 + 1]
    found = sum(text.count(" ") >= 2 and (" é " in text or bool(_SENTENCE.search(fold(text)))) for text in sample)
    return bool(sample) and found >= _SENTENCE_SHARE * len(sample)


class SentenceReader:
    def __init__(self, rater: Rater, search: Search, texts: tuple[list[str], list[str]], workers: Workers = IN_PROCESS):
        self._rater, self._search, self._texts, self._workers = rater, search, texts, workers

    def reread(self, rated: RatedPairs, weights: np.ndarray, exact: bool) -> RatedPairs:
        """Replace the candidates of the rows in doubt. Without the encoder, a notice says that the words decide."""
        settled = (rated.by_spelling > _SETTLED) & (probabilities(rated.log_odds, rated.left) > 0.9)
        settled &= not self._rater.tables.is_self_join  # a row with one copy may have a rewording too
        rows = np.flatnonzero(~group_any(rated.left[settled], len(self._texts[0])))
        if not len(rows):
            return rated
        if not exact and len(rows) + len(self._texts[1]) > MAX_TEXTS:
            notice("too_many_sentences", limit=MAX_TEXTS)
            return rated
        try:
            read, signals = self.signals(rated, rows)
        except AssinError as error:
            warn("sentences_without_encoder", cause=error.message)
            return rated
        read = read._replace(log_odds=signals @ weights)
        joined = RatedPairs.joined([rated.take(~np.isin(rated.left, read.left)), read])
        return joined.take(np.argsort(joined.left, kind="stable"))

    def signals(self, rated: RatedPairs, rows: np.ndarray) -> tuple[RatedPairs, np.ndarray]:
        """Some left records' candidates by words and by meaning, with a column for each of `SIGNALS`."""
        from assin_sts.matching.by_model.scorer import BulkScorer
        from assin_sts.models.handle import ModelHandle

        lefts, rights = self._texts
        with (scorer := BulkScorer(ModelHandle(), self._workers)).keeping_texts():
            of_rights = scorer.vectors(rights)
            vectors = np.zeros((len(lefts), of_rights.shape[1]), np.float32), of_rights
            vectors[0][rows] = scorer.vectors([lefts[row] for row in rows])
            best = rated.take(np.lexsort((-rated.log_odds, rated.left)))
            kept = np.isin(best.left, rows) & (rank_in_group(best.left) < max(_DEPTH, self._search.top))
            near_left, near_right = self._by_meaning(rows, *vectors)
            candidates = self._search.measured(
                np.append(best.left[kept], near_left), np.append(best.right[kept], near_right)
            )
            if not len(candidates.left):
                return rated.take(np.empty(0, int)), np.empty((0, len(SIGNALS)))
            read = rate_all(self._rater, [], candidates)
            pairs = [(lefts[i], rights[j]) for i, j in zip(read.left.tolist(), read.right.tolist(), strict=True)]
            scores, coverages = np.array(scorer.scores_and_coverages(pairs, rights)).T
        cosines = np.vecdot(vectors[0][read.left], vectors[1][read.right])
        squashed = 4 * np.arcsinh(read.log_odds / 4)  # the network is too sure of itself on sentences
        closer = _through_neighbours(read, vectors[0], cosines, scores / 4 + cosines + read.by_spelling + coverages)
        columns = [np.ones(len(scores)), squashed, read.by_spelling, scores, cosines, coverages, closer]
        return read, np.column_stack(columns)

    def _by_meaning(self, rows: np.ndarray, lefts: np.ndarray, rights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        blocks_left, blocks_right = self._search.blocks
        found = [np.empty((2, 0), dtype=int)]
        for block in np.intersect1d(blocks_left[rows], blocks_right):
            queries, items = rows[blocks_left[rows] == block], np.flatnonzero(blocks_right == block)
            near = items[nearest_dense(lefts[queries], rights[items], _DEPTH + self._rater.tables.is_self_join)]
            found.append(np.array([np.repeat(queries, near.shape[1]), near.ravel()]))
        left, right = np.hstack(found)
        return left, right


def _through_neighbours(read: RatedPairs, vectors: np.ndarray, cosines: np.ndarray, likeness: np.ndarray) -> np.ndarray:
    """How much nearer a row is to the other rewordings of a candidate than to the candidate itself.

    A row counts as a rewording of its likeliest candidate, by as much as that one leads the others.
    """
    chance = probabilities(_LEAD_GAIN * (likeness - _USUAL_LIKENESS), read.left)
    sure = np.flatnonzero(chance > 0.5)
    sure = sure[np.lexsort((-chance[sure], read.right[sure]))]
    sure = sure[rank_in_group(read.right[sure]) < _REWORDINGS]
    pair, other = cross(read.right, read.right[sure], int(read.right.max()) + 1)
    others = read.left[pair] != read.left[sure[other]]
    pair, other = pair[others], sure[other[others]]
    near = np.zeros(len(pair))
    for start in range(0, len(pair), 4096):
        part = slice(start, start + 4096)
        near[part] = np.vecdot(vectors[read.left[pair[part]]], vectors[read.left[other[part]]])
    return group_max(pair, chance[other] * (near - cosines[pair]), len(cosines))
