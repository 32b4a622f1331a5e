"""The cross-encoder of an ensemble in a model folder of version 1. It reads the windows of both
texts side by side, and then compares them as a sentence encoder does.
"""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from assin_sts.embeddings.encoders.sentence_encoder import SIMILARITIES, SentenceEncoder, compare
from assin_sts.embeddings.encoders.transformer import Tokens, Transformer
from assin_sts.runtime.notices import progress
from assin_sts.text.pairs import Pairs

_CHUNK = 256


def _join(
    transformer: Transformer, firsts: Sequence[Tokens], seconds: Sequence[Tokens]
) -> tuple[list[list[int]], list[np.ndarray]]:
    """Each pair's windows joined side by side, and where each text's tokens are once all are end to
    end.
    """
    windows: list[list[int]] = []
    places: tuple[list[np.ndarray], list[np.ndarray]] = [], []
    start = 0
    for couple in zip(firsts, seconds, strict=True):
        ours: tuple[list[int], list[int]] = [], []
        for parts in zip_longest(*(text.windows for text in couple), fillvalue=[]):
            fits = sum(map(len, parts)) <= transformer.positions
            windows += [parts[0] + parts[1]] if fits else parts
            for side, part in zip(ours, parts, strict=True):
                side += range(start, start + len(part))
                start += len(part)
        for every, own in zip(places, ours, strict=True):
            every.append(np.array(own))
    return windows, [*places[0], *places[1]]


class JoinedEncoder(SentenceEncoder):
    def similarities(self, pairs: Pairs, directed: bool = False) -> np.ndarray:
        """Unless `directed`, the mean over both orders of the texts."""
        total = np.zeros((len(pairs), SIMILARITIES))
        for start in progress(range(0, len(pairs), _CHUNK), "Encoding", unit=" chunks"):
            chunk = pairs.take(slice(start, start + _CHUNK))
            tokens = self.tokenise(chunk.texts)
            for sides in ((chunk.a, chunk.b), (chunk.b, chunk.a))[: 2 - directed]:
                windows, places = _join(
                    self.transformer, *([tokens[i] for i in side] for side in sides)
                )
                states = np.concatenate(self._states(windows), axis=1)
                texts = [self._pooled(states[:, own]) for own in places]
                total[start : start + _CHUNK] += [
                    compare(a, b, directed)
                    for a, b in zip(texts, texts[len(chunk) :], strict=False)
                ]
        return total / (2 - directed)
