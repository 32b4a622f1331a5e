"""What the premise has and the hypothesis lacks, and the reverse."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from assin_sts.features.base import FeatureGroup, ratio
from assin_sts.text.normalisation import fold, is_content, lemmatise, rarity, words
from assin_sts.text.pairs import Pairs

_NEGATORS = frozenset("não nem nunca jamais nenhum nenhuma ninguém nada sem".split())
_STEM = 6  # letters of a lemma
_MEASURES = (
    "covered",
    "rarity_covered",
    "extra_words",
    "rarest_extra",
    "extra_numbers",
    "bigrams",
    "in_order",
)


class _Reading(NamedTuple):
    stems: list[str]  # of the content words, in order
    rarities: dict[str, float]
    is_negated: bool
    length: int


def _read(text: str) -> _Reading:
    content = [word for word in words(text) if is_content(word)]
    stems = [fold(lemmatise(word))[:_STEM] if word.isalpha() else word for word in content]
    rarities = dict(zip(stems, map(rarity, content), strict=True))
    return _Reading(stems, rarities, not _NEGATORS.isdisjoint(content), len(words(text)))


def _found_in(own: _Reading, other: _Reading) -> list[float]:
    """A value for each of `_MEASURES`, and whether this text alone is negated."""
    extra = {stem: weight for stem, weight in own.rarities.items() if stem not in other.rarities}
    bigrams = set(pairwise(own.stems))
    return [
        1 - ratio(len(extra), len(own.rarities)),
        1 - ratio(sum(extra.values()), sum(own.rarities.values())),
        np.log1p(len(extra)),
        max(extra.values(), default=0),
        np.log1p(sum(stem[0].isdigit() for stem in extra)),
        ratio(len(bigrams & set(pairwise(other.stems))), len(bigrams)),
        ratio(LCSseq.similarity(own.stems, other.stems), len(own.stems)),
        own.is_negated and not other.is_negated,
    ]


class Direction(FeatureGroup):
    name = "direction"
    columns = (
        *(f"{side}_{key}" for side in "ab" for key in (*_MEASURES, "negated_alone")),
        "length_ratio",
    )
    description = (
        "for entailment: how much of each text the other holds, and what only one of them says"
    )
    directional = True

    def transform(self, pairs: Pairs) -> np.ndarray:
        read = list(map(_read, pairs.texts))
        couples = [(read[i], read[j]) for i, j in pairs.indices()]
        rows = [
            [*_found_in(a, b), *_found_in(b, a), np.log((a.length + 1) / (b.length + 1))]
            for a, b in couples
        ]
        return np.array(rows, dtype=float).reshape(len(pairs), len(self.columns))
