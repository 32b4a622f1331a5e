"""Fit the weights that blend the network with the default scorer on sentences."""

import random
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from assin_sts.features.groups.negation import COUPLES
from assin_sts.matching.scoring.network import softmax
from assin_sts.matching.scoring.rating import Ranker
from assin_sts.matching.scoring.sentences import Sentences, Signals
from assin_sts.matching.scoring.shipped import Networks, word_table
from assin_sts.matching.scoring.term_statistics import TermStatistics
from assin_sts.runtime.arrays import group_any, group_sum
from assin_sts.tables import read_table
from assin_sts.text.normalisation import fold, is_content
from recipes import DATA
from recipes.matcher.labelled import ComparedTables, Entry, LabelledTables
from recipes.matcher.real import read_paraphrases

# The questions are few, so the weights are drawn towards those that `--model default` ranks with, in log odds.
_PRIOR = {"by_spelling": 2, "score": 1, "cosine": 2, "coverage": 4}
_PENALTY = 0.03
_AGAINST = ("conflict", "antonyms", "one_word_replaced")
_OPPOSITE = {a: b for couple in COUPLES for a, b in (couple, couple[::-1])}


def _questions() -> LabelledTables:
    rows = [(str(question), str(rewording)) for question, rewording in read_table(DATA / "questions.csv").rows]
    return LabelledTables("questions", [((b,), a) for a, b in rows], [((a,), a) for a in dict(rows)])


def _nearest_word(word: str) -> str:
    """By the static vectors. It is most often a synonym."""
    table = word_table()
    likeness = table.vectors[:10_000].astype(np.float32) @ table.vectors[table.rows.get(word, -1)].astype(np.float32)
    words = list(table.rows)
    return next(words[row] for row in np.argsort(-likeness) if words[row][:2] != word[:2])


def _with_near_copies(table: LabelledTables, draw: random.Random, count: int) -> LabelledTables:
    """Some right sentences come on the left with one word changed. Only a synonym keeps the partner."""
    assert table.right
    vocabulary = sorted({word for (text,), _ in table.right for word in text.split() if is_content(word.lower())})
    opposable = [entry for entry in table.right if not _OPPOSITE.keys().isdisjoint(fold(entry[0][0]).split())]
    copies: list[Entry] = []
    for (text,), thing in [*draw.choices(table.right, k=count), *draw.choices(opposable, k=count // 4)]:
        words, other = text.split(), "another meaning"
        opposed = [place for place, word in enumerate(words) if fold(word) in _OPPOSITE]
        place = draw.choice(opposed or [place for place, word in enumerate(words) if word in vocabulary] or [0])
        word = fold(words[place]).strip("?.,")
        changes = [(_nearest_word(word), thing), *[(draw.choice(vocabulary), other)] * 2, (f"não {word}", other)]
        words[place], meaning = (_OPPOSITE[word], other) if opposed else draw.choice(changes)
        copies.append(((" ".join(words),), meaning))
    return replace(table, left=[*table.left, *copies])


def _signals(labelled: LabelledTables, networks: Networks) -> tuple[Signals, np.ndarray, np.ndarray]:
    compared = ComparedTables(labelled)
    statistics = TermStatistics.fit(compared.chunks, networks.first_pass)
    ranker = Ranker(compared.search, statistics, networks, is_self_join=False, for_learning=False)
    fitted, reading = Sentences.fit_reading(ranker, ranker.rate_compared(compared.chunks), {})
    left, right = reading.pairs[:2]
    return fitted.signals(ranker, reading), left, compared.are_partners(left, right)


def fit_sentence_weights(networks: Networks, with_corpora: bool, seed: int = 0) -> dict[str, float]:
    """A softmax regression, in which each table counts the same."""
    draw = random.Random(seed)
    # The default scorer was trained on none of these, so its scores here are as good as on a user's sentences.
    tables = [_questions().sampled(draw, 500, 500, share) for share in ((0, 0.2, 0.4) if with_corpora else (0.2,))]
    if with_corpora:
        tables.append(read_paraphrases("stsb-pt", lowest=3.8, split="dev").sampled(draw, 600, 2000, 0.1))
    parts = [_signals(_with_near_copies(table, draw, len(table.left) // 5), networks) for table in tables]
    names = list(parts[0][0])
    matrices = [np.column_stack(list(signals.values())) for signals, _, _ in parts]

    def loss(weights: np.ndarray) -> float:
        total = _PENALTY * sum((weights[names.index(name)] - usual) ** 2 for name, usual in _PRIOR.items())
        for matrix, (_, lists, is_partner) in zip(matrices, parts, strict=True):
            probability, size = softmax(matrix @ weights, lists), lists.max() + 1
            found, any_chosen = group_sum(lists, probability * is_partner, size), group_sum(lists, probability, size)
            total -= np.log(np.where(group_any(lists[is_partner], size), found, 1 - any_chosen) + 1e-3).mean()
        return float(total)

    # More likeness never counts against a pair.
    bounds = [(None, None) if name == "bias" else (-15, 0) if name in _AGAINST else (0, None) for name in names]
    return dict(zip(names, minimize(loss, np.zeros(len(names)), bounds=bounds).x.round(4).tolist(), strict=True))
