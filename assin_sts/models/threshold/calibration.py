"""From a distance to the probability that the pair is similar: beta calibration (Kull et
al. 2017).
"""

import numpy as np

_EDGE = 1e-4


def _terms(distances: np.ndarray) -> np.ndarray:
    inside = _EDGE + (1 - 2 * _EDGE) * distances
    return np.column_stack([-np.log(inside), np.log1p(-inside), np.ones(len(inside))])


def probability(coefficients: np.ndarray, distances: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(_terms(distances) @ coefficients / 2)


def calibrate(distances: np.ndarray, similar: np.ndarray) -> np.ndarray:
    """Both slopes are kept positive, so the probability falls as the distance grows."""
    from scipy.optimize import minimize

    terms = _terms(distances)
    # Platt's softened targets: a few held-out pairs that separate cleanly do not make anything
    # certain.
    targets = np.where(
        similar, (similar.sum() + 1) / (similar.sum() + 2), 1 / ((~similar).sum() + 2)
    )

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        logits = terms @ coefficients
        gradient = terms.T @ (probability(coefficients, distances) - targets)
        return float(np.sum(np.logaddexp(0, logits) - targets * logits)), gradient

    return minimize(
        loss, [1.0, 1.0, 0.0], jac=True, bounds=[(1e-3, None), (1e-3, None), (None, None)]
    ).x
