"""Fit the kernel head: a blend of ridge regressions on the inputs and on radial basis functions at
sampled pairs.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from assin_sts.models.heads import kernel_member, radial
from assin_sts.runtime.weights import Weights, prefixed

CENTRES = 1200
_WIDTHS = (0.15, 0.4)  # the kernel's gamma, times the number of inputs
_SIGNAL_WEIGHTS = (1.0, 2.0)
_PENALTIES = (0.3, 1.0, 3.0)
_PRIOR_PAIRS = 30  # the strength of the prior for equal shares, as a number of validation pairs


class HeadInputs(NamedTuple):
    signals: np.ndarray
    features: np.ndarray
    # A value for each pair or, for entailment, a row with a 1 in the place of its class.
    targets: np.ndarray

    def take(self, places: np.ndarray | slice) -> "HeadInputs":
        return HeadInputs(*(values[places] for values in self))


def stack(*parts: HeadInputs) -> HeadInputs:
    return HeadInputs(*map(np.concatenate, zip(*parts, strict=True)))


def fit_kernel_head(
    views: Sequence[HeadInputs], validation: HeadInputs, seed: int, with_linear: bool = True
) -> Weights:
    """Fit one member for each view of the training pairs, and one linear regression on the signals.

    The linear regression reads the last view.
    """
    members = [best_radial_member(view, validation, seed) for view in views]
    if with_linear:
        members.append(linear_member(views[-1]))
    return blend(members, validation)


def _predicted(member: Weights, rows: HeadInputs) -> np.ndarray:
    return kernel_member(member, rows.signals, rows.features)


def best_radial_member(view: HeadInputs, validation: HeadInputs, seed: int) -> Weights:
    """It does not read the signals that are all zero in `view`."""

    def error(member: Weights) -> float:
        return float(np.mean((_predicted(member, validation).clip(0, 1) - validation.targets) ** 2))

    return min(_candidates(view, seed), key=error)


def blend(members: Sequence[Weights], validation: HeadInputs) -> Weights:
    """The head in which each member has the share that is best on `validation`."""
    outputs = np.column_stack([_predicted(member, validation).ravel() for member in members])
    targets = validation.targets.ravel()
    pull = np.sqrt(_PRIOR_PAIRS * np.mean((outputs.mean(axis=1) - targets) ** 2)) + 1e-6
    shares, _ = nnls(
        # They add up to 1.
        np.vstack([outputs, pull * np.eye(len(members)), np.full(len(members), 1e3)]),
        np.concatenate([targets, np.full(len(members), pull / len(members)), [1e3]]),
    )
    head = {"shares": shares}
    for number, member in enumerate(members):
        head |= prefixed(str(number), member)
    return head


def with_linear_share(head: Weights, rows: HeadInputs, share: float) -> Weights:
    """The head, blended with a linear regression on the signals of `rows`."""
    shares = np.append((1 - share) * head["shares"], share)
    return head | prefixed(str(len(shares) - 1), linear_member(rows)) | {"shares": shares}


def _solve(
    rows: HeadInputs, stretch: np.ndarray, chosen: np.ndarray, penalties: Sequence[float]
) -> Iterator[Weights]:
    inputs = np.hstack([rows.signals, rows.features]).astype(float)
    origin = inputs.mean(axis=0)
    x = (inputs - origin) * stretch
    centres = x[chosen].astype(np.float32)
    design = np.hstack([x, radial(x, centres)])
    mean = design.mean(axis=0)
    design -= mean
    gram, moments = design.T @ design, design.T @ (rows.targets - rows.targets.mean(axis=0))
    roughness = np.eye(len(gram))
    roughness[len(stretch) :, len(stretch) :] = radial(x[chosen], centres) + 1e-4 * np.eye(
        len(chosen)
    )
    for penalty in penalties:
        slopes = np.linalg.solve(gram + penalty * roughness, moments)
        bias = np.atleast_1d(rows.targets.mean(axis=0) - mean @ slopes)
        yield {
            "origin": origin,
            "stretch": stretch,
            "centres": centres,
            "output/kernel": slopes,
            "output/bias": bias,
        }


def _gains(rows: HeadInputs, signals: float, features: float) -> np.ndarray:
    gains = signals * rows.signals.any(axis=0) / (rows.signals.std(axis=0) + 1e-3)
    return np.append(gains, np.full(rows.features.shape[1], features))


def radial_members(
    rows: HeadInputs,
    width: float,
    signal_weight: float,
    penalties: Sequence[float],
    centres: int,
    seed: int,
) -> Iterator[Weights]:
    """One regression for each penalty."""
    chosen, gains = (
        np.random.default_rng(seed).permutation(len(rows.targets))[:centres],
        _gains(rows, signal_weight, 1),
    )
    return _solve(rows, gains * np.sqrt(width / np.count_nonzero(gains)), chosen, penalties)


def _candidates(rows: HeadInputs, seed: int) -> Iterator[Weights]:
    for width, weight in product(_WIDTHS, _SIGNAL_WEIGHTS):
        yield from radial_members(rows, width, weight, _PENALTIES, CENTRES, seed)


def linear_member(rows: HeadInputs) -> Weights:
    return next(_solve(rows, _gains(rows, 1, 0), np.arange(0), [0.1 * len(rows.targets)]))
