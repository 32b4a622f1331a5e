"""What a sentence model says about two texts: the default scorer for sentences, or that of
`--model`.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from rapidfuzz.distance import Postfix, Prefix

from assin_sts.matching.candidates.texts import Search
from assin_sts.matching.pairs import Pairs, list_max
from assin_sts.runtime.arrays import group_any
from assin_sts.text.nearest import nearest_dense
from assin_sts.text.normalisation import fold

if TYPE_CHECKING:  # the matcher starts sooner without it
    from assin_sts.models.bulk import BulkScorer

MAX_SENTENCES = 20_000  # that the encoder reads, unless the search is exact: about a minute
# Names, products and titles seldom have any of these: a question, a pronoun, a common verb, or an
# opening article.
_SENTENCE = re.compile(
    r"""\?|^(?:o|a|os|as|um|uma|nao)\ \w+\ \w+\ \w
    | \b(?:eu|voce|ele|ela|eles|elas|meu|meus|minha|minhas|como|quando|onde|qual|quais|quanto|porque
      |esta|estao|estou|estava|foi|foram|sera|tem|tenho|ha|vai|vou|pode|posso|podem|deve|devo|quero|preciso|gostaria
      |consigo|fazer|ser|ter|\w{3,}(?:aram|eram|iram|amos))\b""",
    re.VERBOSE,
)
_SENTENCE_SHARE = 0.3  # of a table's texts, from which it counts as a table of sentences
_FORM_WORDS = 12  # two texts that start and end with so many equal words come from one form
_CONTEXT_WORDS = 2  # of a form, that are kept on each side of the part that differs
_NEIGHBOURS = 3  # that show how crowded the table is around a text


def has_sentences(texts: Sequence[str]) -> bool:
    sample = texts[:: len(texts) // 500 + 1]
    found = sum(
        text.count(" ") >= 2 and (" é " in text or bool(_SENTENCE.search(fold(text))))
        for text in sample
    )
    return bool(sample) and found >= _SENTENCE_SHARE * len(sample)


@cache
def default_scorer() -> "BulkScorer":
    from assin_sts.models.bulk import BulkScorer
    from assin_sts.models.handle import ModelHandle

    return BulkScorer(ModelHandle())


def without_form(text_a: str, text_b: str) -> tuple[str, str]:
    """A long start and end that both texts have would make any two letters of one form
    look alike.
    """
    a, b = fold(text_a).split(), fold(text_b).split()
    start = Prefix.similarity(a, b)
    end = Postfix.similarity(a[start:], b[start:])
    if start + end < _FORM_WORDS or a == b:
        return text_a, text_b
    start, end = max(start - _CONTEXT_WORDS, 0), max(end - _CONTEXT_WORDS, 0)
    return " ".join(a[start : len(a) - end]), " ".join(b[start : len(b) - end])


@dataclass(frozen=True, eq=False)
class Meanings:
    """Each array has a value for each right record."""

    vectors: np.ndarray
    crowding: np.ndarray  # its mean cosine with its nearest neighbours, which are other things

    @classmethod
    def of(cls, scorer: "BulkScorer", texts: list[str], with_crowding: bool) -> "Meanings":
        vectors = scorer.vectors(texts)
        crowding = np.zeros(len(texts))
        if with_crowding:
            near = nearest_dense(vectors, vectors, _NEIGHBOURS + 1, steady=True)[:, 1:]
            crowding += sum(np.vecdot(vectors, vectors[column]) for column in near.T) / _NEIGHBOURS
        return cls(vectors, crowding)

    def compare_sentences(self, search: Search, pairs: Pairs, own_vectors: np.ndarray) -> Pairs:
        """A row that has a copy on the right needs no reading, so its pairs get blanks."""
        from assin_sts.features.groups.negation import antonyms
        from assin_sts.features.groups.polarity import with_verbs

        # In one table, a row that has a copy may have a rewording too.
        is_copy = pairs["text.identical"] & (search.queries.own is None)
        read = pairs.take(~group_any(pairs.left[is_copy], len(own_vectors))[pairs.left])
        whole = _texts_of(search, read)
        texts = [without_form(a, b) for a, b in whole]
        scorer = default_scorer()
        scores, coverages = (
            np.array(scorer.scores_and_coverages(texts, search.index.texts.joined)).reshape(-1, 2).T
        )
        cosines = np.vecdot(own_vectors[read.left], self.vectors[read.right])
        lead = cosines - self.crowding[read.right]
        if cut := [place for place in range(len(texts)) if texts[place] != whole[place]]:
            cosines[cut] = np.vecdot(
                *(scorer.vectors([texts[place][side] for place in cut]) for side in (0, 1))
            )
        columns = {
            "meaning.is_read": np.ones(len(read), dtype=bool),
            "meaning.score": scores,
            "meaning.cosine": cosines,
            "meaning.coverage": coverages,
            "meaning.lead": lead,
            "meaning.antonyms": np.array(
                [bool(antonyms(with_verbs(a), with_verbs(b))) for a, b in texts], bool
            ),
        }
        return pairs.with_columns(
            Pairs(read.left, read.right, columns).at(pairs.left, pairs.right).columns
        )


def compare_by_model(scorer: "BulkScorer", search: Search, pairs: Pairs) -> Pairs:
    """ASSIN rates a sentence and its negation as fairly similar, so a high grade is not yet a
    match.

    A threshold model has learned from its user's own pairs whether such a conflict matters.
    """
    from assin_sts.features.groups.numbers import Numbers
    from assin_sts.features.groups.polarity import Polarity

    model = scorer.handle.model
    numbers, polarity = Numbers(model.features.provider), Polarity(model.features.provider)

    def conflict(a: str, b: str) -> bool:
        return any(own and other for _, own, other in numbers.differences(a, b)) or bool(
            polarity.differences(a, b)
        )

    texts = _texts_of(search, pairs)
    scores = np.array(scorer.scores(texts))
    may_match = (scores >= np.mean(model.scale)) | (scores == list_max(pairs.left, scores))
    is_graded = may_match & model.graded
    conflicts = [
        bool(graded) and conflict(*both) for both, graded in zip(texts, is_graded, strict=True)
    ]
    spelled = cache(model.network.spelled)
    columns = {
        "meaning.score": scores,
        "meaning.is_same": np.array([spelled(a) == spelled(b) for a, b in texts], dtype=bool),
        "meaning.conflict": np.array(conflicts, dtype=bool),
    }
    return pairs.with_columns(columns)


def _texts_of(search: Search, pairs: Pairs) -> list[tuple[str, str]]:
    lefts, rights = search.queries.texts.joined, search.index.texts.joined
    return [
        (lefts[i], rights[j])
        for i, j in zip(pairs.left.tolist(), pairs.right.tolist(), strict=True)
    ]
