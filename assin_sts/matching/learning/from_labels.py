"""Learn from labels: remember the examples, adjust the log odds, and measure how far to trust the result."""

from contextlib import nullcontext
from dataclasses import replace

import numpy as np

from assin_sts.matching.arrays import take
from assin_sts.matching.fitting import Fit
from assin_sts.matching.hashes import combined
from assin_sts.matching.index import Index
from assin_sts.matching.learning.labelled_rows import read_labelled_rows
from assin_sts.matching.learning.trials import Trial, entries_of, even_sample, joined_trials, most_rows, trials_of
from assin_sts.matching.model import THREADS, Model
from assin_sts.matching.resolution.cutoffs import MATCH_PROBABILITY
from assin_sts.matching.review.placing import UNLABELLED, Labels, Verdicts
from assin_sts.matching.rows import ABSENT, Rows
from assin_sts.matching.scoring.calibration import FOLDS, Answers, Calibration, Inputs, Learner
from assin_sts.matching.scoring.memory import Memory, unblocked
from assin_sts.matching.scoring.network import softmax
from assin_sts.matching.scoring.reliability import Checked, Reliability
from assin_sts.matching.scoring.row_pairs import ComparedRows
from assin_sts.matching.tokens import Texts
from assin_sts.runtime.arrays import distinct, group_sum, opens_group
from assin_sts.runtime.notices import notice

_FEWEST, ENOUGH_TO_MEASURE = 10, 30  # labelled rows
_UNLIKE = 0.35  # the Kolmogorov-Smirnov distance at which new rows do not resemble the examples


def learn(fit: Fit, labels: Labels) -> Fit:
    """For two tables."""
    index, model = fit.right, fit.model
    sentences = model.scorer.sentences if model.scorer else None
    with THREADS.limit(limits=1, user_api="blas"), sentences.keeping_texts() if sentences else nullcontext():
        known, examples = read_labelled_rows(labels, index)
        if model.scorer and len(examples):
            sample = distinct(fit.rows.record[fit.sample])
            memory = _remember(known.rows, examples, index, fit.rows.records.take(sample[sample != ABSENT]), model)
            model = replace(model, memory=memory)
        chosen = even_sample(
            known.rows, np.flatnonzero(known.is_usable & (known.rows.block != ABSENT)), most_rows(model)
        )
        if len(chosen) < _FEWEST:
            return fit._replace(model=model, texts=None) if model.memory else fit
        trial = joined_trials(trials_of(index, model, known, chosen))
        texts = model.rate_texts(index, fit.rows, fit.sample, for_learning=True)
        compared = ComparedRows(index, fit.rows, fit.sample, texts, model.blocking(index, fit.rows))
        at_hand = compared.inputs(compared.weighed(model.weights)) if known.is_example[chosen].mean() > 0.5 else None
        model = _calibrated(model, trial, at_hand, len(chosen))
    return fit._replace(model=model, texts=texts)


def learn_duplicates(fit: Fit, verdicts: Verdicts, entities: np.ndarray) -> Fit:
    """For one table. `entities` has a number for each row that an example names, and 0 for the others."""
    index, model, rows = fit.right, fit.model, fit.rows
    chosen = even_sample(rows, distinct(np.append(verdicts.left, np.flatnonzero(entities))), most_rows(model))
    if len(chosen) < _FEWEST:
        return fit
    with THREADS.limit(limits=1, user_api="blas"):
        texts = model.rate_texts(index, rows, chosen, for_learning=True)
        compared = ComparedRows(index, rows, chosen, texts, model.blocking(index, rows))
        left, right, inputs = compared.left, compared.right, compared.inputs(compared.weighed(model.weights))
        label = verdicts.of_pairs(left, right)[0]
        by_entity = (label == UNLABELLED) & (entities[left] > 0) & (entities[right] > 0)
        label = np.where(by_entity, entities[left] == entities[right], label)
        kept = np.flatnonzero((label != UNLABELLED) & ~(by_entity & (inputs.base < -8) & (label == 0)))
        same, size = label[kept] == 1, len(kept)
        # An answer about one row gives many pairs, and a pair comes in both orders.
        weight = np.where(by_entity[kept], np.bincount(left[kept])[left[kept]] ** -0.5, 0.5) if size else np.zeros(0)
        if weight.sum() < _FEWEST or same.all() or not same.any():
            return fit
        own = index.blocker.ranks[left[kept]], index.blocker.ranks[right[kept]]
        group = np.where(by_entity[kept], entities[left[kept]], np.minimum(*own))
        fold = combined(group, 0) % FOLDS
        inputs, always = take(inputs, kept)._replace(lists=np.arange(size)), np.ones(size, dtype=bool)
        trial = Trial(inputs, Answers(same, ~same, weight, fold, group), always, same, always)
        model = _calibrated(model, trial, None, min(len(chosen), round(weight.sum())))
    return fit._replace(
        model=model, texts=None if model.calibration and model.calibration.words is not None else fit.texts
    )


def _remember(rows: Rows, examples: np.ndarray, index: Index, sample: Texts, model: Model) -> Memory:
    assert model.scorer
    records = rows.record[examples[:, 0]]
    _, first, number = np.unique(unblocked(rows.records).hashes[records], return_index=True, return_inverse=True)
    example, entry = np.unique([number, entries_of(index, examples[:, 1])], axis=1)
    return Memory.fit(rows.records.take(records[first]), example, entry, sample, model.scorer.settings)


def _calibrated(model: Model, trial: Trial, at_hand: Inputs | None, labels: int) -> Model:
    """`at_hand` are the rows to match, if the labels are examples of other rows."""
    inputs, answers = trial.inputs, trial.answers
    if len(answers.weight) < _FEWEST:
        return model
    calibration, held_out = Learner(inputs, answers).fit()
    weight = answers.weight
    if calibration and at_hand and len(at_hand.lists):
        calibration = calibration.shifted_to(at_hand, held_out, inputs, weight)
        held_out, weight = _shifted(calibration, trial, held_out)
    after, before = (_checked(trial, log_odds, weight) for log_odds in (held_out, inputs.unlabelled))
    if calibration or model.memory:
        notice("labels_learned", rows=labels, before=_f1(before), after=_f1(after))
    if labels < ENOUGH_TO_MEASURE or not len(after.weight):
        return replace(model, calibration=calibration)
    if (calibration and calibration.favours_new_entries) or (at_hand and _differ(inputs, trial.is_real, at_hand)):
        notice("rows_unlike_examples")
        return replace(model, calibration=calibration)
    return replace(model, calibration=calibration, reliability=Reliability.of(after, labels))


def _shifted(calibration: Calibration, trial: Trial, held_out: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The held-out log odds, and the weights that give the labelled rows the outcomes of the rows at hand."""
    assert calibration.offsets is not None
    inputs, answers = trial.inputs, trial.answers
    offsets, is_partner = calibration.offsets[inputs.outcomes], answers.is_partner(inputs.lists)
    own = np.zeros(len(answers.weight))
    own[inputs.lists[is_partner]] = offsets[is_partner]
    return held_out + offsets, answers.weight * np.exp(own)


def _checked(trial: Trial, log_odds: np.ndarray, weight: np.ndarray) -> Checked:
    lists, answers = trial.inputs.lists, trial.answers
    probability = softmax(log_odds, lists)
    first = np.lexsort((-probability, lists))[opens_group(lists)]
    others = group_sum(lists, probability * answers.is_possible, len(first))
    refused = group_sum(lists, probability * ~answers.is_possible, len(first))
    has_partner = np.where(trial.is_settled, trial.has_partner, others / (1 - refused).clip(0.25))
    is_known = trial.is_settled | ~answers.is_possible[first]
    return take(Checked(probability[first], 1.0 * answers.is_possible[first], has_partner, weight), is_known)


def _f1(checked: Checked) -> float:
    matched = checked.weight * (checked.probability >= MATCH_PROBABILITY)
    return float(2 * matched @ checked.is_right / max(matched.sum() + checked.weight @ checked.has_partner, 1e-9))


def _differ(labelled: Inputs, is_real: np.ndarray, at_hand: Inputs) -> bool:
    """Whether the rows at hand are much nearer to their best candidates than the examples are, or much farther."""
    own, new = (
        np.sort(np.maximum.reduceat(one.base, np.flatnonzero(opens_group(one.lists)))[kept])
        for one, kept in ((labelled, is_real), (at_hand, slice(None)))
    )
    points = np.append(own, new)
    distance = np.abs(
        np.searchsorted(own, points, "right") / len(own) - np.searchsorted(new, points, "right") / len(new)
    ).max()
    return bool(distance > _UNLIKE + min(len(own), len(new)) ** -0.5)
