import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score

from assin_sts.evaluation.significance import Resampled, correlations, holm, measure_for


def study(random, gains, seeds=3, pairs=300, luck=0.0):
    """Each run's errors shrink by its cell's gain, and by its own luck in training."""
    gold, shared = random.normal(size=(2, pairs))
    sizes = 1 - np.array(gains)[:, None, None] + random.normal(0, luck, (len(gains), seeds, 1))
    return gold + sizes * shared + random.normal(0, 0.2, (len(gains), seeds, pairs)), gold


def test_holm_gives_the_textbook_values():
    np.testing.assert_allclose(holm([0.01, 0.04, 0.03, 0.005, 0.9]), [0.04, 0.09, 0.09, 0.025, 0.9])


def resampled(predicted, gold):
    return Resampled(predicted, gold, measure_for(()))


def test_one_seed_gives_scipys_bootstrap_interval():
    predicted, gold = study(np.random.default_rng(0), [0, 0.5], seeds=1)
    basic, _ = resampled(predicted, gold).estimates()
    result = stats.pearsonr(predicted[0, 0], gold)
    method = stats.BootstrapMethod(2000, method="percentile", random_state=0)
    assert basic.value == pytest.approx(result.statistic)
    assert (basic.low, basic.high) == pytest.approx(
        result.confidence_interval(method=method), abs=0.01
    )
    assert resampled(predicted, gold).gains([(1, 0)])[0].p < 0.001


def test_a_real_gain_and_a_real_loss_are_found():
    gains = resampled(*study(np.random.default_rng(1), [0, 0.3, -0.3, 0], luck=0.02)).gains(
        [(1, 0), (2, 0), (3, 0)]
    )
    assert [found.p_holm < 0.05 for found in gains] == [True, True, False]
    assert gains[0].low > 0 > gains[1].high


def test_luck_in_training_is_rarely_called_a_gain():
    random, comparisons = np.random.default_rng(2), [(cell, 0) for cell in range(1, 5)]
    studies = [resampled(*study(random, [0] * 5, luck=0.1)).gains(comparisons) for _ in range(30)]
    assert sum(any(found.p_holm < 0.05 for found in gains) for gains in studies) <= 3


def test_macro_f1_equals_scikit_learns():
    gold, predicted = np.random.default_rng(0).integers(3, size=(2, 50))
    for ours in (predicted, predicted.clip(max=1)):
        assert measure_for("abc").of(ours, gold) == pytest.approx(
            f1_score(gold, ours, average="macro")
        )


def test_a_constant_prediction_has_no_correlation():
    assert correlations(np.ones((1, 4)), np.arange(4.0)).tolist() == [0]
