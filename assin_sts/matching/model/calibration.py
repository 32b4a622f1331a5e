"""Fit the sum to labels, by a softmax regression over each row's candidates and "no partner".

Each weight starts at 0, which is the matcher without labels, and a Gaussian prior keeps it there
until the labels say otherwise. A stage is kept only if it does better on labels that were held out.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from assin_sts.matching.pairs import PAST_ANSWERS, PRIOR, SURE, Pairs, list_max, softmax
from assin_sts.runtime.arrays import group_sum, opens_group
from assin_sts.runtime.watching import stop_if_cancelled

FOLDS = 4
Inputs = dict[str, dict[str, np.ndarray]]  # by the contribution that they add to, and by their name
_FEWEST_FOR_TERMS = 100  # labelled rows
# The standard deviations of the priors. Examples are of no use until they have weights.
_GENERAL_SPREAD = 0.8
_MEMORY_SPREAD = 3.0
_TERM_SPREAD = 0.5
_NEGLIGIBLE = 1e-4  # the probability under which a wrong candidate is left out of the later stages
_PRIOR_ROWS = 20  # in the estimate of how often the rows at hand have a partner
_ROUNDS = 30


def inputs_of(pairs: Pairs, lists: np.ndarray) -> Inputs:
    """Each is scaled to about 1, so that one prior fits them all."""
    log_odds = pairs.log_odds.clip(-SURE, SURE)
    leader = list_max(lists, log_odds, least=-SURE)
    spelling = pairs.get("by_spelling")
    inputs: Inputs = {
        name: {"gain": values.clip(-SURE, SURE) / 4} for name, values in pairs.contributions.items()
    }
    inputs[PRIOR] = {"bias": np.ones(len(pairs))}
    inputs[PAST_ANSWERS] = {
        **inputs.get(PAST_ANSWERS, {}),
        "log_odds": np.tanh(log_odds / 3),
        "gap_to_leader": (log_odds - leader) / 4,
        "is_leader": log_odds == leader,
        "spelling": 2 * spelling - 1,
        "spelling_gap": 2 * (spelling - list_max(lists, spelling)),
        "coverage": 2 * pairs.get("text.coverage") - 1,
    }
    is_recalled = pairs.get("memory.is_recalled")
    nearness = pairs.get("memory.nearness")
    inputs[PAST_ANSWERS] |= {
        "memory.is_recalled": is_recalled,
        **{
            name: pairs.get(name)
            for name in ("memory.ridge", "memory.first_word_ridge", "memory.vote")
        },
        "memory.squashed_ridge": np.tanh(3 * pairs.get("memory.ridge")),
        "memory.squashed_first_word_ridge": np.tanh(3 * pairs.get("memory.first_word_ridge")),
        "memory.root_of_vote": np.sqrt(pairs.get("memory.vote")),
        "memory.nearness": nearness,
        "memory.cubed_nearness": nearness**3,
        "memory.gap_to_nearest": pairs.get("memory.nearest_of_all") - nearness,
        "memory.alias": is_recalled
        * (np.arcsinh(pairs.get("memory.alias").clip(-8) / 2) + np.arcsinh(4)),
        "memory.no_partner": pairs.get("memory.no_partner"),
    }
    return inputs


def _outcomes(pairs: Pairs) -> np.ndarray:
    """1 for a candidate that no example points to, and 2 for any other. 0 stands for
    "no partner".
    """
    return 1 + (pairs.get("memory.is_recalled") > 0)


@dataclass(frozen=True, eq=False)
class Calibration:
    weights: dict[str, dict[str, float]]  # as `Inputs`
    terms: np.ndarray | None = None  # a weight for each column of "text.terms"
    offsets: np.ndarray | None = None  # for each outcome

    def adjust(self, pairs: Pairs, lists: np.ndarray) -> Pairs:
        changes: dict[str, Any] = {
            contribution: sum(
                self.weights.get(contribution, {}).get(name, 0) * inputs[name] for name in inputs
            )
            for contribution, inputs in inputs_of(pairs, lists).items()
        }
        if self.terms is not None and "text.terms" in pairs.columns:
            changes[PAST_ANSWERS] += pairs["text.terms"] @ self.terms
        if self.offsets is not None:
            changes[PRIOR] += self.offsets[_outcomes(pairs)]
        return pairs.adding(changes)

    def shifted_to(self, at_hand: Pairs, trial: Pairs, held_out: np.ndarray) -> "Calibration":
        """Examples nearly always have a partner, and new rows may not.

        This is the expectation maximisation of Saerens et al. (2002).
        """

        def shares(pairs: Pairs, log_odds: np.ndarray, weights: np.ndarray) -> np.ndarray:
            found = group_sum(_outcomes(pairs), softmax(log_odds, pairs.left) * weights, 3)
            found[0] = weights[opens_group(pairs.left)].sum() - found.sum()
            return found

        trained = shares(trial, held_out, trial["weight"]) + 1e-3
        trained /= trained.sum()
        log_odds = self.adjust(at_hand, at_hand.left).log_odds
        offsets = np.zeros(3)
        for _ in range(_ROUNDS):
            found = shares(at_hand, log_odds + offsets[_outcomes(at_hand)], np.ones(len(at_hand)))
            ratios = (found + _PRIOR_ROWS * trained) / trained
            offsets = np.log(ratios / ratios[0])
        return replace(self, offsets=offsets)


class Learner:
    """`trial` has lists of candidates, which `left` numbers from 0, and these further columns:

    - "is_possible": False if a label rules the candidate out;
    - "may_have_none": whether it is possible that no candidate of the list is right;
    - "weight" and "fold": the list's;
    - "entry": a number for the list's partner;
    - "is_assumed", if any list has the matcher's own answer in place of a label.
    """

    def __init__(self, trial: Pairs) -> None:
        self._trial = trial
        self._lists = trial.take(opens_group(trial.left))
        # One label in twenty-five may be a slip. Thousands of labels show their own share of slips.
        self._slips = float(np.clip(4 / self._lists["weight"].sum(), 0.002, 0.04))

    def fit(self) -> tuple[Calibration | None, np.ndarray]:
        """Also gives each pair's log odds from a fit that did not see its label."""
        trial, base = self._trial, self._trial.log_odds
        inputs = inputs_of(trial, trial.left)
        names = [(contribution, name) for contribution in inputs for name in inputs[contribution]]
        spread = np.array(
            [_MEMORY_SPREAD if name.startswith("memory.") else _GENERAL_SPREAD for _, name in names]
        )
        dense = (
            np.column_stack([inputs[contribution][name] for contribution, name in names]) * spread
        )

        def named(weights: np.ndarray) -> dict[str, dict[str, float]]:
            found: dict[str, dict[str, float]] = {contribution: {} for contribution in inputs}
            for (contribution, name), weight in zip(
                names, (weights * spread).tolist(), strict=True
            ):
                found[contribution][name] = weight
            return found

        weights, held_out = self._cross_fitted(base, dense, np.arange(len(trial)))
        if not self._is_better(held_out, base):
            return None, base
        if (
            "text.terms" not in trial.columns
            or len(self._lists) - self._lists.get("is_assumed").sum() < _FEWEST_FOR_TERMS
        ):
            return Calibration(named(weights)), held_out
        is_partner = trial["is_possible"] & ~trial["may_have_none"]
        used = self._useful_terms(is_partner)
        offset = base + dense @ weights
        kept = np.flatnonzero(is_partner | (softmax(offset, trial.left) > _NEGLIGIBLE))
        of_terms, with_terms = self._cross_fitted(
            offset, csr_array(_TERM_SPREAD * trial["text.terms"][:, used]), kept, steps=30
        )
        # The terms' held-out scores get a weight of their own, because their fitted scores are too
        # sure.
        stacked, last = self._cross_fitted(
            base, np.column_stack([dense, with_terms - offset]), kept
        )
        if not self._is_better(last, held_out):
            return Calibration(named(weights)), held_out
        terms = np.zeros(trial["text.terms"].shape[1])
        terms[used] = stacked[-1] * _TERM_SPREAD * of_terms
        return Calibration(named(stacked[:-1]), terms), last

    def _useful_terms(self, is_partner: np.ndarray) -> np.ndarray:
        """A word that one entry alone has taught would draw the rows of other entries to it."""
        terms, entries = self._trial["text.terms"], self._trial["entry"][is_partner]
        pair, term = terms[is_partner].nonzero()
        teachers = np.bincount(
            np.unique([term, entries[pair]], axis=1)[0], minlength=terms.shape[1]
        )
        return np.flatnonzero(
            (np.bincount(terms.indices, minlength=terms.shape[1]) > 1) & (teachers != 1)
        )

    def _likelihood(
        self, probability: np.ndarray, lists: np.ndarray, is_possible: np.ndarray
    ) -> np.ndarray:
        """For each list, the probability of what its labels say."""
        possible = group_sum(lists, probability * is_possible, len(self._lists))
        none = (1 - group_sum(lists, probability, len(self._lists))).clip(0)
        return np.asarray(possible + self._lists["may_have_none"] * none)

    def likelihoods(self, log_odds: np.ndarray) -> np.ndarray:
        lists = self._trial.left
        return self._likelihood(softmax(log_odds, lists), lists, self._trial["is_possible"])

    def _is_better(self, new: np.ndarray, old: np.ndarray) -> bool:
        """By more than half a standard error."""
        after, before = (
            np.log(self.likelihoods(log_odds) + self._slips) for log_odds in (new, old)
        )
        gains = (after - before) * self._lists["weight"]
        return bool(gains.mean() > gains.std() / np.sqrt(len(gains)) / 2)

    def _cross_fitted(
        self, offset: np.ndarray, features: Any, kept: np.ndarray, steps: int = 60
    ) -> tuple[np.ndarray, np.ndarray]:
        """The weights are fitted on the `kept` pairs. Every pair gets held-out log odds."""
        from scipy.optimize import minimize

        lists, is_possible = self._trial.left[kept], self._trial["is_possible"][kept]
        kept_offset, kept_features = offset[kept], features[kept]

        def loss(
            weights: np.ndarray, importance: np.ndarray, slips: float
        ) -> tuple[float, np.ndarray]:
            probability = softmax(kept_offset + kept_features @ weights, lists)
            likelihood = self._likelihood(probability, lists, is_possible)
            slope = (
                probability
                * (is_possible - likelihood[lists])
                * (importance / (likelihood + slips))[lists]
            )
            return weights @ weights / 2 - importance @ np.log(
                likelihood + slips
            ), weights - slope @ kept_features

        def fitted(importance: np.ndarray) -> np.ndarray:
            weights = np.zeros(features.shape[1])
            # A label that the matcher finds nearly impossible would pass for a slip, so the first
            # steps allow for none.
            for slips in (1e-9, self._slips):
                stop_if_cancelled()
                options = {"maxiter": steps // 2, "ftol": 1e-6}
                weights = minimize(
                    loss, weights, (importance, slips), "L-BFGS-B", jac=True, options=options
                ).x
            return weights

        held_out = offset.copy()
        for fold in range(FOLDS):
            weights = fitted(self._lists["weight"] * (self._lists["fold"] != fold))
            held_out += (features @ weights) * (self._trial["fold"] == fold)
        return fitted(self._lists["weight"]), held_out
