"""The cautious figure: a precision that the matches probably reach, with no labels to measure it.

The mean probability is too high on a new kind of table. So the share of wrong matches is bounded by
a quantile regression, which the recipe fits on tables that were left out of training.
"""

import numpy as np

from assin_sts.matching.model.shipped import Coefficients
from assin_sts.matching.model.text import linear


def caution_inputs(matches: np.ndarray, others: np.ndarray) -> dict[str, np.ndarray]:
    """For the surest match, the two surest ones, and so on.

    `matches` has their probabilities, the highest first. `others` has that of each other row's
    first candidate. If many rows nearly match, some of the matches are probably rows of that kind.
    """
    count = np.arange(1, len(matches) + 1)
    doubt = (1 - matches).cumsum() / count
    nearly = others.sum() + matches.sum() - matches.cumsum()
    unmatched = len(others) + len(matches) - count
    # Near 1 only if hardly any row is matched. Then the few matches may be all wrong.
    scarcity = (unmatched / (unmatched + count)) ** 8
    return {
        "bias": np.ones(len(count)),
        "doubt": doubt,
        "root_of_doubt": np.sqrt(doubt),
        "doubt_by_near_misses": doubt * nearly / (nearly + count),
        "doubt_by_scarcity": np.sqrt(doubt) * scarcity,
        "fewness": np.sqrt(doubt / count),
    }


def precision_at_least(
    matches: np.ndarray, others: np.ndarray, coefficients: Coefficients
) -> np.ndarray:
    """In whole percent, and never a certainty."""
    wrong = linear(caution_inputs(matches, others), coefficients)
    return np.asarray((np.floor(100 * (1 - wrong)) / 100).clip(0, 0.99))
