"""Why a pair gets its score."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from assin_sts.embeddings.provider import EmbeddingProvider
from assin_sts.features.base import FeatureGroup
from assin_sts.features.groups.denial import Denial
from assin_sts.features.groups.names import Names
from assin_sts.features.groups.negation import Negation
from assin_sts.features.groups.numbers import Numbers
from assin_sts.models.model import Model
from assin_sts.text.normalisation import fold, split_words
from assin_sts.text.pairs import Pairs

_MIN_COSINE = 0.4
_ORDERS = 64  # that are sampled, unless all the coalitions cost no more
Inputs = tuple[np.ndarray, np.ndarray]  # signals and features


@dataclass(frozen=True)
class Link:
    word_a: str
    word_b: str
    similarity: float


@dataclass(frozen=True)
class Difference:
    kind: str
    text_a: str
    text_b: str


@dataclass(frozen=True)
class Explanation:
    score: float
    scale: tuple[float, float]
    baseline: float
    shares: dict[str, float]  # with the baseline, they add up to the score
    aligned: list[Link]
    unaligned: dict[str, list[str]]
    differences: list[Difference]
    unknown_words: list[str]


@dataclass(frozen=True)
class EntailmentExplanation(Explanation):
    """The score is the probability that the second text follows from the first."""

    entailment: str


def explain(model: Model, pair: Pairs) -> Explanation:
    text_a, text_b = next(iter(pair))
    score = float(model.score(pair)[0])
    baseline, shares = _shares(model, pair)
    if model.network.identical(pair)[0]:
        shares["identical texts"] = score - baseline - sum(shares.values())
    # The groups for every model already show the kinds that these would repeat.
    own = [
        group
        for group in model.features.groups
        if not isinstance(group, Negation | Numbers | Names)
    ]
    differences = [
        Difference(kind, _as_typed(in_a, text_a), _as_typed(in_b, text_b))
        for group in [*difference_groups(model.features.provider), *own]
        for kind, in_a, in_b in group.differences(text_a, text_b)
    ]
    why = Explanation(
        round(score, 4),
        model.scale,
        round(baseline, 4),
        {name: round(share, 4) for name, share in shares.items()},
        *_align(model, text_a, text_b),
        differences,
        _unknown_words(model, pair.texts),
    )
    return (
        EntailmentExplanation(**vars(why), entailment=model.columns(pair)["entailment"][0])
        if model.classes
        else why
    )


def difference_groups(provider: EmbeddingProvider) -> list[FeatureGroup]:
    """These groups need no fitting, so their differences are shown even if the model does not use
    them.
    """
    return [Denial(provider), Numbers(provider), Names(provider)]


def _shares(model: Model, pair: Pairs) -> tuple[float, dict[str, float]]:
    inputs, background = (
        model.inputs(pair),
        (model.weights["background/signals"], model.weights["background/features"]),
    )
    widths = {model.network.name: inputs[0].shape[1]} | {
        g.name: len(g.columns) for g in model.features.groups
    }
    return shapley_values(
        lambda *both: model.on_scale(model.raw_output(*both)), inputs, background, widths
    )


def shapley_values(
    score: Callable[[np.ndarray, np.ndarray], np.ndarray],
    inputs: Inputs,
    background: Inputs,
    widths: dict[str, int],
    orders: int = _ORDERS,
) -> tuple[float, dict[str, float]]:
    """Give the mean score of the `background` pairs, and the Shapley value of the network and of
    each group.
    """
    ours, typical = np.hstack(inputs), np.hstack(background)
    owner, players = np.repeat(np.arange(len(widths)), list(widths.values())), len(widths)
    values: dict[int, float] = {}

    def value(coalition: int) -> float:
        if coalition not in values:
            mixed = np.where(coalition >> owner & 1, ours, typical)
            values[coalition] = float(score(*np.split(mixed, [inputs[0].shape[1]], axis=1)).mean())
        return values[coalition]

    shares = np.zeros(players)
    if 1 << players <= orders * players:
        for coalition in range(1 << players):
            for player in (p for p in range(players) if not coalition >> p & 1):
                weight = players * math.comb(players - 1, coalition.bit_count())
                shares[player] += (value(coalition | 1 << player) - value(coalition)) / weight
    else:
        random = np.random.default_rng(0)
        for _ in range(orders):
            coalition = 0
            for player in random.permutation(players).tolist():
                shares[player] += (value(coalition | 1 << player) - value(coalition)) / orders
                coalition |= 1 << player
    return value(0), dict(zip(widths, shares.tolist(), strict=True))


def _typed_words(read: list[str], text: str) -> list[str]:
    """For each word as a network read it, the word that the user typed in its place."""
    typed, shown = split_words(text), list(read)
    blocks = SequenceMatcher(None, list(map(fold, read)), list(map(fold, typed)), autojunk=False)
    for _, start, end, first, last in blocks.get_opcodes():
        if last - first == end - start:
            shown[start:end] = typed[first:last]
    return shown


def _as_typed(found: str, text: str) -> str:
    """Some words of a text, with the accents and the capitals that they have there."""
    if found in text:
        return found
    typed = {fold(word): word for word in reversed(split_words(text))}
    return re.sub(r"\w+", lambda word: typed.get(fold(word[0]), word[0]), found)


def _align(model: Model, text_a: str, text_b: str) -> tuple[list[Link], dict[str, list[str]]]:
    from scipy.optimize import linear_sum_assignment

    (words_a, a), (words_b, b) = (
        model.network.word_vectors(text_a),
        model.network.word_vectors(text_b),
    )
    words_a, words_b = _typed_words(words_a, text_a), _typed_words(words_b, text_b)
    cosines = a @ b.T
    rows, columns = linear_sum_assignment(np.maximum(cosines - _MIN_COSINE, 0), maximize=True)
    links = {i: j for i, j in zip(rows, columns, strict=True) if cosines[i, j] > _MIN_COSINE}
    unaligned = {
        "text_a": [word for i, word in enumerate(words_a) if i not in links],
        "text_b": [word for j, word in enumerate(words_b) if j not in links.values()],
    }
    return [
        Link(words_a[i], words_b[j], round(float(cosines[i, j]), 4)) for i, j in links.items()
    ], unaligned


def _unknown_words(model: Model, texts: list[str]) -> list[str]:
    known: dict[str, bool] = {}
    for text in texts:
        for words in [
            model.network.known_words(text),
            *(g.known_words(text) for g in model.features.groups),
        ]:
            for word, is_known in (words or {}).items():
                known[word] = known.get(word, False) or is_known
    return [
        _as_typed(word, " ".join(texts))
        for word, is_known in known.items()
        if not is_known and any(map(str.isalpha, word))
    ]
