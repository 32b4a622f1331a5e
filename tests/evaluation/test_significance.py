import numpy as np
import pytest
from scipy import stats

from assin_sts.evaluation.significance import correlations, estimate, holm


def study(random, gains, seeds=3, pairs=300, luck=0.0):
    """Each run's errors shrink by its cell's gain, and by its own luck in training."""
    gold, shared = random.normal(size=(2, pairs))
    sizes = 1 - np.array(gains)[:, None, None] + random.normal(0, luck, (len(gains), seeds, 1))
    return gold + sizes * shared + random.normal(0, 0.2, (len(gains), seeds, pairs)), gold


def test_holm_gives_the_textbook_values():
    np.testing.assert_allclose(holm([0.01, 0.04, 0.03, 0.005, 0.9]), [0.04, 0.09, 0.09, 0.025, 0.9])


def test_one_seed_gives_scipys_bootstrap_interval_and_no_verdict():
    predicted, gold = study(np.random.default_rng(0), [0, 0.5], seeds=1)
    basic, better = estimate(predicted, gold, {1: 0})
    result = stats.pearsonr(predicted[0, 0], gold)
    method = stats.BootstrapMethod(2000, method="percentile", random_state=0)
    assert basic.pearson == pytest.approx(result.statistic)
    assert (basic.low, basic.high) == pytest.approx(result.confidence_interval(method=method), abs=0.01)
    assert better.p < 0.001
    assert better.significant is None


def test_a_real_gain_and_a_real_loss_are_found():
    results = estimate(*study(np.random.default_rng(1), [0, 0.3, -0.3, 0], luck=0.02), {1: 0, 2: 0, 3: 0})
    assert [result.significant for result in results] == [None, True, True, False]
    assert results[1].gain > 0 > results[2].gain


def test_luck_in_training_is_rarely_called_a_gain():
    random, references = np.random.default_rng(2), dict.fromkeys(range(1, 5), 0)
    studies = [estimate(*study(random, [0] * 5, luck=0.1), references) for _ in range(30)]
    assert sum(any(result.significant for result in results) for results in studies) <= 3


def test_a_constant_prediction_has_no_correlation():
    assert correlations(np.ones((1, 4)), np.arange(4.0)).tolist() == [0]
