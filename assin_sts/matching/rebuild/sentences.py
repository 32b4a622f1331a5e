"""Fit the weights that blend the network with the default scorer on sentences."""

import random

import numpy as np
from scipy.optimize import minimize

from assin_sts.data import FOLDER
from assin_sts.features.records.records import TextColumn
from assin_sts.matching.rebuild.labelled import LabelledTables
from assin_sts.matching.rebuild.real import read_paraphrases
from assin_sts.matching.texts.network import probabilities
from assin_sts.matching.texts.rating import compare_sample, fitted_rater, rate_all
from assin_sts.matching.texts.search import Search
from assin_sts.matching.texts.sentences import SIGNALS, SentenceReader
from assin_sts.matching.texts.shipped import Matcher, WordTable
from assin_sts.matching.texts.tables import TextTables
from assin_sts.runtime.arrays import group_any, group_sum
from assin_sts.tables import read_table

# The questions are few, so the weights are drawn towards those that `--model default` ranks with, in log odds.
_PRIOR = {"by_spelling": 2, "score": 1, "cosine": 2, "coverage": 4}
_PENALTY = 0.03


def _questions() -> LabelledTables:
    rows = [(str(question), str(rewording)) for question, rewording in read_table(FOLDER / "questions.csv").rows]
    return LabelledTables("questions", [((b,), a) for a, b in rows], [((a,), a) for a in dict(rows)])


def _signals(labelled: LabelledTables, matcher: Matcher, words: WordTable) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    assert labelled.right
    left, right = ([cells[0] for cells, _ in side] for side in (labelled.left, labelled.right))
    tables = TextTables([TextColumn(left)], [TextColumn(right)], words)
    search = Search(tables)
    sample, rest = compare_sample(tables, search.find())
    rater = fitted_rater(sample, matcher)
    read, signals = SentenceReader(rater, search, (left, right)).signals(
        rate_all(rater, sample, rest), np.arange(len(left))
    )
    things = [np.array([thing for _, thing in side]) for side in (labelled.left, labelled.right)]
    return signals, read.left, things[0][read.left] == things[1][read.right]


def fit_sentence_weights(matcher: Matcher, words: WordTable, seed: int = 0) -> dict[str, float]:
    """A softmax regression, in which each table counts the same."""
    draw = random.Random(seed)
    # The default scorer was trained on none of these, so its scores here are as good as on a user's sentences.
    tables = [read_paraphrases("stsb-pt", lowest=3.8, split="dev").sampled(draw, 600, 2000, 0.1)]
    tables += [_questions().sampled(draw, 500, 500, share) for share in (0, 0.2, 0.4)]
    parts = [_signals(table, matcher, words) for table in tables]

    def loss(weights: np.ndarray) -> float:
        total = _PENALTY * sum((weights[SIGNALS.index(name)] - usual) ** 2 for name, usual in _PRIOR.items())
        for signals, lists, is_partner in parts:
            chance, size = probabilities(signals @ weights, lists), lists.max() + 1
            found, any_chosen = group_sum(lists, chance * is_partner, size), group_sum(lists, chance, size)
            total -= np.log(np.where(group_any(lists[is_partner], size), found, 1 - any_chosen) + 1e-3).mean()
        return float(total)

    bounds = [(None, None), *[(0, None)] * (len(SIGNALS) - 1)]  # more likeness never counts against a pair
    return dict(zip(SIGNALS, minimize(loss, np.zeros(len(SIGNALS)), bounds=bounds).x.round(4).tolist(), strict=True))
