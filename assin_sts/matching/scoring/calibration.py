"""Adjust the log odds to labels, by a softmax regression over each row's candidates and "no partner".

The weights start at 0, which is the matcher without labels, and a Gaussian prior keeps them there until the labels
say otherwise. A stage is kept only if it does better on labels that were held out.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from assin_sts.matching.scoring.network import softmax
from assin_sts.runtime.arrays import group_sum, opens_group
from assin_sts.runtime.watching import stop_if_cancelled

FOLDS = 4
_FEWEST_FOR_WORDS = 100  # labelled rows
# The standard deviations of the priors.
_GENERAL, _RECALLED, _HIDDEN, _WORDS = 0.8, 3.0, 0.1, 0.5
_NEGLIGIBLE = 1e-4  # the probability under which a wrong candidate is left out of the later stages
_NEW_ENTRIES = 2.0  # in log odds
_ALL = slice(None)
_PRIOR_ROWS = 20  # in the estimate of how often the rows at hand have a partner


class Inputs(NamedTuple):
    """Each array has a row for each pair."""

    lists: np.ndarray  # sorted; the candidates of one list compete
    base: np.ndarray  # the log odds to adjust
    unlabelled: np.ndarray  # the log odds that the pair would have with no labels at all
    general: np.ndarray
    recalled: np.ndarray
    hidden: np.ndarray | None  # the network's last layer
    words: Any

    @property
    def dense(self) -> np.ndarray:
        return np.hstack([self.general, self.recalled])

    @property
    def outcomes(self) -> np.ndarray:
        """1 for a candidate that no example points to, and 2 for any other. 0 stands for "no partner"."""
        return np.asarray(1 + self.recalled.any(axis=1))


class Answers(NamedTuple):
    """What the labels say about lists that are numbered from 0."""

    is_possible: np.ndarray  # for each pair
    may_have_none: np.ndarray  # for each list: whether it is possible that no candidate is right
    weight: np.ndarray  # for each list
    fold: np.ndarray  # for each list; the lists of one text share it
    entry: np.ndarray  # for each list: a number for its partner

    def is_partner(self, lists: np.ndarray) -> np.ndarray:
        """For each pair, whether a label confirms it."""
        return np.asarray(self.is_possible & ~self.may_have_none[lists])


@dataclass(frozen=True, eq=False)
class Calibration:
    dense: np.ndarray
    hidden: np.ndarray | None = None
    words: np.ndarray | None = None
    offsets: np.ndarray | None = None  # for each outcome

    @property
    def favours_new_entries(self) -> bool:
        """Whether the rows at hand belong to entries without examples much more often than the labelled rows do."""
        return self.offsets is not None and bool(self.offsets[1] - self.offsets[2] > _NEW_ENTRIES)

    def log_odds(self, inputs: Inputs) -> np.ndarray:
        adjusted = inputs.base + inputs.dense @ self.dense
        if self.words is not None and inputs.hidden is not None:
            adjusted += inputs.hidden.astype(float) @ self.hidden + inputs.words @ self.words
        return np.asarray(adjusted if self.offsets is None else adjusted + self.offsets[inputs.outcomes])

    def shifted_to(self, rows: Inputs, held_out: np.ndarray, labelled: Inputs, weight: np.ndarray) -> "Calibration":
        """Examples nearly always have a partner, and new rows may not. This is the EM of Saerens et al. (2002)."""

        def shares(log_odds: np.ndarray, inputs: Inputs, weights: np.ndarray) -> np.ndarray:
            found = group_sum(inputs.outcomes, softmax(log_odds, inputs.lists) * weights, 3)
            found[0] = weights[opens_group(inputs.lists)].sum() - found.sum()
            return found

        trained = shares(held_out, labelled, weight[labelled.lists]) + 1e-3
        trained, own, offsets = trained / trained.sum(), self.log_odds(rows), np.zeros(3)
        for _ in range(30):
            found = shares(own + offsets[rows.outcomes], rows, np.ones(len(own))) + _PRIOR_ROWS * trained
            offsets = np.log(found / trained) - np.log(found[0] / trained[0])
        return replace(self, offsets=offsets)


class Learner:
    def __init__(self, inputs: Inputs, answers: Answers) -> None:
        self._inputs, self._answers, self._size = inputs, answers, len(answers.weight)
        # One label in twenty-five may be a slip. Thousands of labels show their own share of slips.
        self._slips = float(np.clip(4 / answers.weight.sum(), 0.002, 0.04))

    def fit(self) -> tuple[Calibration | None, np.ndarray]:
        """Also gives each pair's log odds from a fit that did not see its label."""
        inputs, dense = self._inputs, self._inputs.dense
        spread = np.repeat([_GENERAL, _RECALLED], [inputs.general.shape[1], inputs.recalled.shape[1]])
        weights, held_out = self._cross_fitted(inputs.base, dense * spread)
        if not self._is_better(held_out, inputs.base):
            return None, inputs.base
        plain = Calibration(weights * spread)
        if inputs.hidden is None or self._answers.weight.sum() < _FEWEST_FOR_WORDS:
            return plain, held_out
        is_partner = self._answers.is_partner(inputs.lists)
        used, mean = self._useful_words(is_partner), inputs.hidden.mean(axis=0)
        terms = hstack([csr_array(_HIDDEN * (inputs.hidden - mean)), _WORDS * inputs.words[:, used]], format="csr")
        offset = plain.log_odds(inputs)
        kept = np.flatnonzero(is_partner | (softmax(offset, inputs.lists) > _NEGLIGIBLE))
        of_terms, with_terms = self._cross_fitted(offset, terms, kept, steps=30)
        # The terms' held-out scores get a weight of their own, because their fitted scores are too sure.
        stacked, last = self._cross_fitted(inputs.base, np.column_stack([dense * spread, with_terms - offset]), kept)
        if not self._is_better(last, held_out):
            return plain, held_out
        hidden, words = stacked[-1] * _HIDDEN * of_terms[: len(mean)], np.zeros(inputs.words.shape[1])
        words[used] = stacked[-1] * _WORDS * of_terms[len(mean) :]
        weights = stacked[:-1] * spread
        weights[0] -= mean @ hidden
        return Calibration(weights, hidden, words), last

    def _useful_words(self, is_partner: np.ndarray) -> np.ndarray:
        """A word that one entry alone has taught would draw the rows of other entries to it."""
        words, entries = self._inputs.words, self._answers.entry[self._inputs.lists[is_partner]]
        pair, word = words[is_partner].nonzero()
        teachers = np.bincount(np.unique([word, entries[pair]], axis=1)[0], minlength=words.shape[1])
        return np.flatnonzero((np.bincount(words.indices, minlength=words.shape[1]) > 1) & (teachers != 1))

    def _likelihood(self, probability: np.ndarray, lists: np.ndarray, is_possible: np.ndarray) -> np.ndarray:
        possible, every = (group_sum(lists, one, self._size) for one in (probability * is_possible, probability))
        return np.asarray(possible + self._answers.may_have_none * (1 - every).clip(0))

    def _is_better(self, new: np.ndarray, old: np.ndarray) -> bool:
        """By more than half a standard error."""
        lists, is_possible = self._inputs.lists, self._answers.is_possible
        after, before = (
            np.log(self._likelihood(softmax(z, lists), lists, is_possible) + self._slips) for z in (new, old)
        )
        gains = (after - before) * self._answers.weight
        return bool(gains.mean() > gains.std() / np.sqrt(len(gains)) / 2)

    def _cross_fitted(
        self, offset: np.ndarray, features: Any, kept: np.ndarray | slice = _ALL, steps: int = 60
    ) -> tuple[np.ndarray, np.ndarray]:
        """The weights are fitted on the `kept` pairs. Every pair gets held-out log odds."""
        answers, lists, held_out = self._answers, self._inputs.lists, offset.copy()
        fitted = offset[kept], features[kept], kept
        for fold in range(FOLDS):
            weights = self._minimised(*fitted, answers.weight * (answers.fold != fold), steps)
            held_out += (features @ weights) * (answers.fold[lists] == fold)
        return self._minimised(*fitted, answers.weight, steps), held_out

    def _minimised(
        self, offset: np.ndarray, features: Any, kept: np.ndarray | slice, weight: np.ndarray, steps: int
    ) -> np.ndarray:
        from scipy.optimize import minimize

        lists, is_possible = self._inputs.lists[kept], self._answers.is_possible[kept]

        def loss(weights: np.ndarray, slips: float) -> tuple[float, np.ndarray]:
            probability = softmax(offset + features @ weights, lists)
            likelihood = self._likelihood(probability, lists, is_possible)
            slope = probability * (is_possible - likelihood[lists]) * (weight / (likelihood + slips))[lists]
            return weights @ weights / 2 - weight @ np.log(likelihood + slips), weights - slope @ features

        # A label that the matcher finds nearly impossible would pass for a slip, so the first steps allow for none.
        start = np.zeros(features.shape[1])
        for slips in (1e-9, self._slips):
            stop_if_cancelled()
            start = minimize(
                loss, start, (slips,), "L-BFGS-B", jac=True, options={"maxiter": steps // 2, "ftol": 1e-6}
            ).x
        return start
