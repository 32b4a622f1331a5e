"""Learn from labels: remember the examples, and fit the sum to them."""

from dataclasses import replace

import numpy as np

from assin_sts.matching.candidates.index import Index
from assin_sts.matching.decide.verdicts import UNLABELLED, Verdicts
from assin_sts.matching.hashes import combined
from assin_sts.matching.labels.labelled_rows import Known
from assin_sts.matching.labels.trials import Trials, entries_of, even_sample, most_rows
from assin_sts.matching.model.calibration import FOLDS, Learner
from assin_sts.matching.model.memory import Memory
from assin_sts.matching.model.model import Model
from assin_sts.matching.model.text import TextSettings
from assin_sts.matching.pairs import Pairs, list_max, softmax
from assin_sts.matching.schema.rows import ABSENT
from assin_sts.matching.tokens import Texts
from assin_sts.runtime.arrays import distinct, opens_group
from assin_sts.runtime.notices import notice

_FEWEST, _ENOUGH = 10, 300  # labelled rows: that a calibration needs, and from which it is trusted
_SURE_MARGIN = 0.45  # a sure row's best probability is so far from a half
# That join a trial at most; and their greatest share of its weight.
_SURE_ROWS, _MOST_SURE = 300, 0.8
_PLAINLY_DIFFERENT = -8  # log odds under which two rows of different entities teach nothing


def remember(
    known: Known, index: Index, left: Texts, sample: np.ndarray, settings: TextSettings
) -> Memory | None:
    """`left` has the texts that will be looked up."""
    if not index.texts or not len(known.examples):
        return None
    rows, partners = known.examples.T
    has_amounts = any(field.kind == "amount" for field in index.schema.values)
    examples = known.rows.records.take(known.rows.record[rows])
    entries = entries_of(index, partners)
    return Memory.fit(examples, entries, left.take(sample), settings, has_amounts, len(left))


def calibrate(model: Model, index: Index, known: Known, at_hand: Pairs) -> Model:
    """For two tables. `at_hand` has the weighed candidates of some of the rows to match."""
    usable = np.flatnonzero(known.is_usable & (known.rows.block != ABSENT))
    chosen = even_sample(known.rows, usable, most_rows(model))
    if len(chosen) < _FEWEST:
        return model
    trial = Trials(model, index, known).of(chosen, at_hand)
    if len(distinct(trial.left)) < _FEWEST:
        return model
    are_examples = known.is_example[chosen].mean() > 0.5
    if not are_examples:
        trial = _with_sure_rows(trial, at_hand)
    calibration, held_out = Learner(trial).fit()
    if calibration and len(at_hand) and are_examples:
        calibration = calibration.shifted_to(at_hand, trial, held_out)
    notice("labels_learned" if calibration else "labels_change_no_weight", rows=len(chosen))
    return replace(
        model, calibration=calibration, is_calibrated=bool(calibration) and len(chosen) >= _ENOUGH
    )


def _with_sure_rows(trial: Pairs, at_hand: Pairs) -> Pairs:
    """A person reviews doubtful rows, and those are no fair sample.

    So the rows that the matcher is sure of join the trial with its own answers. They weigh as much
    as the labels would, if those had reached them as often as they reached the doubtful rows.
    """

    def best(pairs: Pairs) -> np.ndarray:
        return list_max(pairs.left, softmax(pairs.log_odds, pairs.left))

    def share_of_sure(pairs: Pairs) -> float:
        return float((np.abs(best(pairs)[opens_group(pairs.left)] - 0.5) > _SURE_MARGIN).mean())

    sure = at_hand.take(np.abs(best(at_hand) - 0.5) > _SURE_MARGIN)
    if not len(sure):
        return trial
    sure = sure.take(
        np.isin(sure.left, distinct(sure.left)[:: len(distinct(sure.left)) // _SURE_ROWS + 1])
    )
    lists, labels = opens_group(sure.left).cumsum(), trial["weight"][opens_group(trial.left)].sum()
    labelled, every = share_of_sure(trial), min(share_of_sure(at_hand), _MOST_SURE)
    missing = labels * max(every - labelled, 0) / (1 - every)
    is_partner = softmax(sure.log_odds, sure.left) > 0.5
    answers = {
        "is_possible": is_partner,
        "may_have_none": best(sure) < 0.5,
        "weight": np.full(len(sure), missing / lists[-1]),
        "fold": lists % FOLDS,
        "entry": sure.right,
        "is_assumed": np.ones(len(sure), dtype=bool),
    }
    return Pairs.joined([trial, replace(sure.with_columns(answers), left=trial.left[-1] + lists)])


def calibrate_duplicates(
    model: Model, index: Index, verdicts: Verdicts, entity: np.ndarray
) -> Model:
    """For one table. `entity` has a number for each row that an example names, and else 0."""
    rows = index.rows
    chosen = even_sample(
        rows, distinct(np.append(verdicts.left, np.flatnonzero(entity))), most_rows(model)
    )
    if len(chosen) < _FEWEST:
        return model
    pairs = model.weigh(
        index, model.compare(index, rows, chosen, model.rate_texts(index, rows, chosen))
    )
    left, right = pairs.left, pairs.right
    label = verdicts.of_pairs(left, right)[0]
    by_entity = (label == UNLABELLED) & (entity[left] > 0) & (entity[right] > 0)
    label = np.where(by_entity, entity[left] == entity[right], label)
    is_plain = by_entity & (pairs.log_odds < _PLAINLY_DIFFERENT) & (label == 0)
    kept = (label != UNLABELLED) & ~is_plain
    # An example of one row gives many pairs, and a reviewed pair comes in both orders.
    weight = np.where(by_entity, np.bincount(left, kept)[left].clip(1) ** -0.5, 0.5)
    if weight[kept].sum() < _FEWEST or len(distinct(label[kept])) < 2:
        return model
    ranks = index.blocker.ranks
    group = np.where(by_entity, entity[left], np.minimum(ranks[left], ranks[right]))
    answers = {
        "is_possible": label == 1,
        "may_have_none": label == 0,
        "weight": weight,
        "fold": combined(group, 0) % FOLDS,
        "entry": group,
    }
    trial = replace(pairs.with_columns(answers).take(kept), left=np.arange(kept.sum()))
    calibration = Learner(trial).fit()[0]
    notice("labels_learned" if calibration else "labels_change_no_weight", rows=len(chosen))
    return replace(model, calibration=calibration)
