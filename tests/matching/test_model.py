"""The parts of the model, against values that are worked out without them."""

import random
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import QuantileRegressor

import assin_sts
from assin_sts.matching.candidates.text_index import TextIndex
from assin_sts.matching.decide.partners import ranked
from assin_sts.matching.decide.verdicts import Verdicts
from assin_sts.matching.model.calibration import FOLDS, Learner
from assin_sts.matching.model.memory import Memory
from assin_sts.matching.model.prior import estimate_prior
from assin_sts.matching.model.scale import Scale
from assin_sts.matching.model.text import TextSettings
from assin_sts.matching.pairs import Pairs
from assin_sts.workflows.match import MatchOptions, match
from benchmarks.generated import as_table, customer_lists
from recipes.matcher.caution import quantile_regression
from recipes.matcher.labelled import texts_of
from recipes.matcher.things import invented_word
from tests.matching.test_matcher import PAYMENTS, REGISTRY


@pytest.mark.parametrize(
    "options", [{}, {"one_to_one": True}, {"settle": True}, {"model": "fast"}], ids=str
)
def test_the_numbers_in_a_reason_add_up_to_the_probability(options):
    left, right = (
        pd.read_csv(path, sep=None, engine="python", dtype=str) for path in (PAYMENTS, REGISTRY)
    )
    frames = [pd.DataFrame(table.rows, columns=table.header) for table in customer_lists(0, 40)[:2]]
    for found in (
        assin_sts.match(left, right, **options),
        assin_sts.dedupe(pd.concat([frames[0]] * 2)),
    ):
        found = found.dropna(subset="probability")
        for reason, probability in zip(found.reason, found.probability, strict=True):
            terms = list(
                map(float, re.findall(r" ([-+]\d+\.\d)[,\]]", reason.partition("[log odds:")[2]))
            )
            assert expit(sum(terms) - 0.3) - 1e-4 <= probability <= expit(sum(terms) + 0.3) + 1e-4


def test_the_contributions_add_up_exactly():
    pairs = match(PAYMENTS, REGISTRY, MatchOptions()).outcome.links.pairs
    assert {"prior", "text", "valor", "data", "other rows"} <= set(pairs.contributions)
    np.testing.assert_allclose(
        expit(sum(pairs.contributions.values())), pairs["probability"], atol=1e-4
    )


@pytest.mark.parametrize("one_to_one", [False, True])
def test_the_probabilities_equal_a_sum_over_all_assignments(one_to_one):
    """These pairs form a tree, on which belief propagation is exact."""
    odds = {(0, 0): 9.0, (0, 1): 2.0, (1, 1): 4.0, (2, 1): 0.5}
    choices = [[None, *(pair for pair in odds if pair[0] == row)] for row in range(3)]
    worlds = [[pair for pair in world if pair] for world in product(*choices)]
    worlds = [
        world for world in worlds if not one_to_one or len({j for _, j in world}) == len(world)
    ]
    weights = np.array([np.prod([odds[pair] for pair in world]) for world in worlds])
    pairs = Pairs(
        *np.array(list(odds)).T, {"text.edits": np.zeros(4)}, {"text": np.log(list(odds.values()))}
    )
    found = ranked(pairs, Verdicts.of({}), Scale(), np.arange(2), one_to_one)
    for i, j, probability in zip(found.left, found.right, found["probability"], strict=True):
        assert probability == pytest.approx(
            weights @ [(i, j) in world for world in worlds] / weights.sum(), abs=1e-4
        )


def test_expectation_maximisation_finds_known_m_and_u():
    """A true pair has one town in 85% of the rows, and one of 20 towns is another row's
    by chance.
    """
    draw = random.Random(0)
    towns = [invented_word(draw) + "polis" for _ in range(20)]
    right = [
        [f"{invented_word(draw)} {invented_word(draw)}", draw.choice(towns)] for _ in range(600)
    ]
    agrees = [draw.random() < 0.85 for _ in right]
    left = [
        [name, town if same else draw.choice(sorted({*towns} - {town}))]
        for (name, town), same in zip(right, agrees, strict=True)
    ]

    def fitted(rows):
        tables = as_table("left", "nome;cidade", left), as_table("right", "nome;cidade", rows)
        return match(*tables, MatchOptions()).fitted.matcher.model.columns

    assert fitted(right).m_probabilities["cidade"][0] == pytest.approx(np.mean(agrees), abs=0.03)
    namesakes = [[name, draw.choice(towns)] for name, _ in right]
    assert fitted(right + namesakes).u_probabilities["cidade"][0] == pytest.approx(1 / 20, abs=0.04)


@pytest.mark.parametrize("share", [0.1, 0.5, 0.8])
def test_the_share_of_partners_is_found(share):
    """For two normal distributions with means of ±2 and a variance of 4, the log odds are the value
    itself.
    """
    draw = np.random.default_rng(0)
    log_odds = draw.normal(np.where(draw.random(5000) < share, 2, -2), 2)
    assert expit(estimate_prior(log_odds, np.arange(5000), is_one_table=False)) == pytest.approx(
        share, abs=0.02
    )


def trial_of(log_odds, is_same):
    rows = np.arange(len(log_odds))
    answers = {"is_possible": is_same, "may_have_none": ~is_same, "weight": np.ones(len(rows))}
    return Pairs(rows, rows, answers | {"fold": rows % FOLDS, "entry": rows}, {"text": log_odds})


def test_labels_calibrate_a_sum_that_is_too_sure_and_leave_a_right_one_alone():
    draw = np.random.default_rng(0)
    true = draw.normal(0, 2, 4000)
    is_same = draw.random(4000) < expit(true)
    calibration = Learner(trial_of(2 * true + 1, is_same)).fit()[0]
    new = trial_of(2 * logit(np.array([0.2, 0.5, 0.8])) + 1, np.ones(3, dtype=bool))
    assert expit(calibration.adjust(new, new.left).log_odds) == pytest.approx(
        [0.2, 0.5, 0.8], abs=0.04
    )
    assert Learner(trial_of(true, is_same)).fit()[0] is None


def test_the_memory_is_a_kernel_ridge_regression():
    past = {"sabao em po": 0, "sabao liquido": 0, "suco de uva": 1, "suco em po": 1, "uva passa": 1}
    examples, things = texts_of([((text,), entry) for text, entry in past.items()], "text")
    entry = np.array([min(own) for own in things])
    right = TextIndex.build(texts_of([(("a limpeza",), ""), (("b mercearia",), "")], "text")[0])
    row = texts_of([(("sabao de uva em po",), "")], "text")[0]
    memory = Memory.fit(
        examples,
        right.texts.hashes[entry],
        row,
        TextSettings(depth=5),
        has_amounts=False,
        look_ups=1,
    )
    search, views = memory.model.search(memory.index, row), ("words", "spelling")
    known = np.hstack([memory.index.views[name].vectors.toarray() for name in views])
    new = np.hstack([search.vectors[name].toarray() for name in views])
    expected = KernelRidge(alpha=0.3).fit(known / 2**0.5, np.eye(2)[entry]).predict(new / 2**0.5)[0]
    assert memory.recall(row, right)["memory.ridge"] == pytest.approx(expected, abs=1e-4)


def test_the_cautious_figure_is_fitted_as_scikit_learn_fits_a_quantile():
    draw = np.random.default_rng(0)
    doubt = draw.random(200) / 5
    wrong = 2 * doubt + draw.random(200) / 10
    ours = quantile_regression(
        [({"bias": 1, "doubt": x}, y, 1) for x, y in zip(doubt, wrong, strict=True)]
    )
    theirs = QuantileRegressor(quantile=0.9, alpha=0).fit(doubt[:, None], wrong)
    assert list(ours.values()) == pytest.approx([theirs.intercept_, *theirs.coef_], abs=1e-3)
