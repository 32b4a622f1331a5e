"""The metrics of machine translation, with each text in turn as the reference."""

from functools import cache, lru_cache
from types import SimpleNamespace
from typing import Any

import numpy as np
from rapidfuzz.distance import LCSseq

from assin_sts.features.base import FeatureGroup, ratio, ratios
from assin_sts.features.edit_rate import edit_rate
from assin_sts.features.ngrams import ngram_matches
from assin_sts.text.normalisation import words
from assin_sts.text.pairs import Pairs
from assin_sts.text.sequences import Sequences, word_sequences

_BLEU_ORDER, _CHRF_ORDER, _CHRF_BETA = 4, 6, 2


def bleu(shared: np.ndarray, own: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Sentence BLEU as in sacreBLEU, with exponential smoothing. Each array is (orders, pairs)."""
    counted = own > 0
    smoothed = np.where(shared > 0, shared, 0.5 ** (shared == 0).cumsum(axis=0))
    logarithms = np.log(smoothed / np.maximum(own, 1)) * counted
    brevity = np.minimum(1 - ratios(reference[0], own[0]), 0)
    return np.asarray(
        np.exp(ratios(logarithms.sum(axis=0), counted.sum(axis=0)) + brevity) * (shared[0] > 0)
    )


def chrf(shared: np.ndarray, own: np.ndarray, reference: np.ndarray) -> np.ndarray:
    orders = ((own > 0) & (reference > 0)).sum(axis=0)
    precision, recall = (
        ratios(ratios(shared, all_).sum(axis=0), orders) for all_ in (own, reference)
    )
    return ratios((1 + _CHRF_BETA**2) * precision * recall, _CHRF_BETA**2 * precision + recall)


@cache
def _meteor_parts() -> dict[str, Any]:
    """As in METEOR's own Portuguese, words match exactly or by their stems."""
    from nltk.stem.snowball import PortugueseStemmer

    stemmer = SimpleNamespace(stem=lru_cache(1 << 18)(PortugueseStemmer().stem))
    return {"stemmer": stemmer, "wordnet": SimpleNamespace(synsets=lambda word: ())}


class Translation(FeatureGroup):
    name = "translation"
    columns = tuple(
        f"{metric}_{side}"
        for metric in ("bleu", "chrf", "ter", "rouge_l", "meteor")
        for side in ("min", "max")
    )
    description = "BLEU, chrF, TER, ROUGE-L and METEOR, in both directions"

    def transform(self, pairs: Pairs) -> np.ndarray:
        letters = Sequences.of("".join(words(text)) for text in pairs.texts)
        values = np.zeros((2, len(pairs), 5))  # for each direction
        for column, (metric, texts, order) in enumerate(
            [(bleu, word_sequences(pairs.texts), _BLEU_ORDER), (chrf, letters, _CHRF_ORDER)]
        ):
            shared, in_a, in_b = np.stack(list(ngram_matches(texts, pairs, order)), axis=1)
            values[:, :, column] = metric(shared, in_a, in_b), metric(shared, in_b, in_a)
        for row, (text_a, text_b) in enumerate(pairs):
            a, b = words(text_a), words(text_b)
            values[:, row, 2:] = _by_alignment(a, b), _by_alignment(b, a)
        return np.sort(values, axis=0).transpose(1, 2, 0).reshape(len(pairs), len(self.columns))


def _by_alignment(hypothesis: tuple[str, ...], reference: tuple[str, ...]) -> list[float]:
    """TER, the recall of ROUGE-L, and METEOR."""
    from nltk.translate.meteor_score import single_meteor_score

    codes = {word: chr(number) for number, word in enumerate(dict.fromkeys(hypothesis + reference))}
    ours, theirs = ("".join(map(codes.__getitem__, text)) for text in (hypothesis, reference))
    return [
        edit_rate(ours, theirs),
        ratio(LCSseq.similarity(ours, theirs), len(theirs)),
        single_meteor_score(reference, hypothesis, **_meteor_parts()),
    ]
