import numpy as np
import pytest
from scipy import optimize, spatial, stats
from sklearn import metrics as sklearn_metrics
from sklearn.calibration import calibration_curve

from assin_sts.errors import AssinError
from assin_sts.evaluation import metrics
from assin_sts.models import heads
from assin_sts.models.threshold.calibration import calibrate, probability
from assin_sts.models.threshold.selection import (
    Target,
    accuracy_tables,
    crossing,
    read_accuracy,
    threshold_for,
)

NEAR, FAR = stats.beta(2, 6), stats.beta(5, 3)


def population(similar, dissimilar):
    """Distances at evenly spaced quantiles of two known distributions."""
    sides = [
        law.ppf((np.arange(size) + 0.5) / size)
        for law, size in ((NEAR, similar), (FAR, dissimilar))
    ]
    return np.concatenate(sides), np.arange(similar + dissimilar) < similar


@pytest.mark.parametrize(
    ("power", "scipys"), [(1, "cityblock"), (2, "euclidean"), (3, "minkowski")]
)
def test_distances_equal_scipy(power, scipys):
    u, v = np.random.default_rng(0).normal(0, 0.2, (2, 1, 4))
    weights = {"shared/kernel": np.eye(4), "shared/bias": np.zeros(4), "power": np.array([power])}
    expected = spatial.distance.cdist(
        u.clip(0), v.clip(0), scipys, **({"p": 3} if power == 3 else {})
    )
    assert heads.distance(weights, np.hstack([u, v]), np.empty((1, 0))) == pytest.approx(
        np.tanh(expected[0]), abs=1e-5
    )


@pytest.mark.parametrize("sizes", [(5000, 5000), (9000, 1000), (500, 9500)])
def test_the_threshold_is_where_counts_cross(sizes):
    expected = optimize.brentq(lambda d: sizes[0] * NEAR.pdf(d) - sizes[1] * FAR.pdf(d), 0.05, 0.95)
    assert crossing(*population(*sizes)) == (pytest.approx(expected, abs=0.01), True)


def test_of_several_crossings_the_one_with_least_error():
    similar = np.array([1, 1, 0, 1, 1, 1, 0, 0, 1, 0], dtype=bool)
    assert crossing(np.arange(10) / 10, similar) == (pytest.approx(0.55), True)


def test_a_class_that_is_outnumbered_everywhere_still_gets_a_threshold():
    assert crossing(np.arange(9) / 10, np.arange(9) == 2) == (pytest.approx(0.25), False)


def test_accuracy_tables_by_hand():
    # Below a threshold of 0.5 a bin is 0.0005 wide: the peak is in bin 200. Above it, the peak is
    # at the ideal end.
    tables = accuracy_tables(
        np.array([0.10025, 0.10025, 0.3, 1.0]), np.array([True, True, True, False]), 0.5
    )
    top, at_peak, last = 1000 + 1, 800 + 1 + 100, 1 + 101 - 0.5 * 799
    found = read_accuracy(tables, 0.5, np.array([0, 0.10025, 0.4999, 0.5, 0.75, 1]))
    assert found == pytest.approx([100, 100 * (at_peak - last) / (top - last), 0, 0, 50, 100])


def test_calibration_recovers_the_true_probability():
    grid = np.linspace(0.05, 0.95, 19)
    true = 3 * NEAR.pdf(grid) / (3 * NEAR.pdf(grid) + FAR.pdf(grid))
    np.testing.assert_allclose(
        probability(calibrate(*population(6000, 2000)), grid), true, atol=0.01
    )


def test_targets_hold_on_the_true_distributions():
    held_out = population(1500, 500)
    assert 0.09 < FAR.cdf(threshold_for(Target(max_false_match_rate=0.12), *held_out)) < 0.12
    cut = threshold_for(Target(min_precision=0.95), *held_out)
    assert 0.95 < 3 * NEAR.cdf(cut) / (3 * NEAR.cdf(cut) + FAR.cdf(cut)) < 0.96
    with pytest.raises(AssinError, match="Ask for less"):
        threshold_for(Target(max_false_match_rate=1e-4), *held_out)


def test_metrics_equal_scikit_learn():
    distances, similar = population(300, 200)
    called = distances < 0.4
    assert metrics.decision_report(called, similar) == pytest.approx(
        {
            "pairs": 500,
            "accuracy": sklearn_metrics.accuracy_score(similar, called),
            "f1": sklearn_metrics.f1_score(similar, called),
            "false_match_rate": 1 - sklearn_metrics.recall_score(~similar, ~called),
            "precision": sklearn_metrics.precision_score(similar, called),
        }
    )
    observed, stated = calibration_curve(similar, 1 - distances, n_bins=10)
    expected = abs(observed - stated) @ np.histogram(1 - distances, np.linspace(0, 1, 11))[0] / 500
    assert metrics.calibration_error(1 - distances, similar) == pytest.approx(expected)
