"""Coverage: how much of a left text a right text holds.

Tokens that are rare in the right table count most.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from assin_sts.embeddings.encoders.sentence_encoder import SentenceEncoder

_LAYER = 1  # the top layer blurs each token into its sentence, and the lowest misses synonyms
_CHUNK = 4096


class WeightedPair(NamedTuple):
    left: str
    right: str
    weights: np.ndarray  # one for each token of the left text


def _tokens(encoder: SentenceEncoder, texts: Sequence[str]) -> Iterator[list[int]]:
    for start in range(0, len(texts), _CHUNK):
        yield from (
            list(chain(*text.windows)) for text in encoder.tokenise(texts[start : start + _CHUNK])
        )


def weighted_pairs(
    encoder: SentenceEncoder, pairs: Sequence[tuple[str, str]], table: Sequence[str]
) -> list[WeightedPair]:
    """A token's weight is its share of the text's inverse document frequency in `table`."""
    uses = Counter(token for tokens in _tokens(encoder, table) for token in set(tokens))
    lefts, weights = list(dict.fromkeys(left for left, _ in pairs)), {}
    for left, tokens in zip(lefts, _tokens(encoder, lefts), strict=True):
        rarity = np.log((len(table) + 1) / (np.array([uses[token] for token in tokens]) + 0.5))
        weights[left] = rarity / rarity.sum()
    return [WeightedPair(left, right, weights[left]) for left, right in pairs]


def coverages(encoder: SentenceEncoder, pairs: Sequence[WeightedPair]) -> list[float]:
    """The weighted mean, over the left text's tokens, of the best cosine in the right text."""
    lefts, rights = (
        encoder.encode([a for a, _, _ in pairs]),
        encoder.encode([b for _, b, _ in pairs]),
    )
    return [
        float((a.tokens[_LAYER] @ b.tokens[_LAYER].T).max(axis=1) @ weights)
        for a, b, (_, _, weights) in zip(lefts, rights, pairs, strict=True)
    ]
