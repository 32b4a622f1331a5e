import numpy as np
import pytest
from scipy import stats

from assin_sts.evaluation import metrics

RANDOM = np.random.default_rng(1)
GOLD = RANDOM.integers(1, 6, 400).astype(float)
SCORES = GOLD + RANDOM.normal(size=400)


def test_report_equals_scipy():
    assert metrics.regression_report(SCORES, GOLD) == pytest.approx(
        {
            "pairs": 400,
            "pearson": stats.pearsonr(SCORES, GOLD)[0],
            "spearman": stats.spearmanr(SCORES, GOLD)[0],
            "mse": sum((s - g) ** 2 for s, g in zip(SCORES, GOLD, strict=True)) / 400,
        }
    )


def test_interval_is_near_fishers():
    expected = tuple(stats.pearsonr(SCORES, GOLD).confidence_interval())
    assert metrics.pearson_interval(SCORES, GOLD) == pytest.approx(expected, abs=0.01)


def test_a_constant_has_no_correlation():
    assert metrics.pearson(np.ones(400), GOLD) is None
    assert metrics.pearson_interval(np.ones(400), GOLD) is None
