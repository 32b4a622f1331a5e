"""Learn from labels: remember the examples, adjust the log odds, and measure how far to trust the result."""

from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from assin_sts.errors import AssinError
from assin_sts.matching.arrays import joined, take
from assin_sts.matching.fitting import Fit
from assin_sts.matching.hashes import combined
from assin_sts.matching.index import Index
from assin_sts.matching.model import THREADS, Model
from assin_sts.matching.pairs import codes_of, pairs_of
from assin_sts.matching.resolution.cutoffs import MATCH_PROBABILITY
from assin_sts.matching.review.placing import UNLABELLED, Labels, Verdicts, labelled_table
from assin_sts.matching.rows import ABSENT, Rows
from assin_sts.matching.scoring.calibration import FOLDS, Answers, Calibration, Inputs, Learner, softmax
from assin_sts.matching.scoring.memory import NO_ENTRY, Memory, Recalled, unblocked
from assin_sts.matching.scoring.reliability import Checked, Reliability
from assin_sts.matching.scoring.row_pairs import Blocking, ComparedRows, names_nothing
from assin_sts.matching.scoring.text_pairs import TextPairs, rate_records
from assin_sts.matching.tokens import Texts
from assin_sts.runtime.arrays import distinct, group_any, group_sum, opens_group, rank_in_group
from assin_sts.runtime.notices import collected, muted, notice, progress, warn

_FEWEST, ENOUGH_TO_MEASURE = 10, 30  # labelled rows
_MOST_ROWS, _MOST_SENTENCES = 3000, 600  # that the calibration learns from
_MOST_CANDIDATES = 40
# A row is also judged as if its entry had no examples yet, and as if its entry were not in the right table.
_NEW_ENTRY, _REMOVED_ENTRY = 0.15, 0.3  # the weights of those trials, against 1
_HIDING_FOLDS = 5
_RARE_REFUSALS = 0.15
_UNLIKE = 0.35  # the Kolmogorov-Smirnov distance at which new rows do not resemble the examples


class _Known(NamedTuple):
    """Labelled left rows. Each array but the last two has a value for each of them."""

    rows: Rows
    entry: np.ndarray  # a right record that is its partner, or `ABSENT`
    is_settled: np.ndarray  # False if its labels only refuse candidates
    is_example: np.ndarray
    is_usable: np.ndarray  # False if its partner is not among this table's rows
    partners: np.ndarray  # the codes of pairs of rows
    refused: np.ndarray


class _Trial(NamedTuple):
    """Lists of candidates, with what is known about them."""

    inputs: Inputs
    answers: Answers
    is_settled: np.ndarray  # for each list
    has_partner: np.ndarray  # for each list
    is_real: np.ndarray  # for each list: False if anything was hidden from it


def learn(fit: Fit, labels: Labels) -> Fit:
    """For two tables."""
    index, model = fit.right, fit.model
    sentences = model.scorer.sentences if model.scorer else None
    with THREADS.limit(limits=1, user_api="blas"), sentences.keeping_texts() if sentences else nullcontext():
        known, examples = _read(labels, index)
        if model.scorer and len(examples):
            sample = distinct(fit.rows.record[fit.sample])
            memory = _remember(known.rows, examples, index, fit.rows.records.take(sample[sample != ABSENT]), model)
            model = replace(model, memory=memory)
        chosen = _evenly(known.rows, np.flatnonzero(known.is_usable & (known.rows.block != ABSENT)), _most_rows(model))
        if len(chosen) < _FEWEST:
            return fit._replace(model=model, texts=None) if model.memory else fit
        trial = _joined(_trials(index, model, known, chosen))
        texts = model.rate_texts(index, fit.rows, fit.sample, for_learning=True)
        compared = ComparedRows(index, fit.rows, fit.sample, texts, model.blocking(index, fit.rows))
        at_hand = compared.inputs(compared.weighed(model.weights)) if known.is_example[chosen].mean() > 0.5 else None
        model = _calibrated(model, trial, at_hand, len(chosen))
    return fit._replace(model=model, texts=texts if len(fit.sample) == len(fit.rows) else None)


def learn_duplicates(fit: Fit, verdicts: Verdicts, entities: np.ndarray) -> Fit:
    """For one table. `entities` has a number for each row that an example names, and 0 for the others."""
    index, model, rows = fit.right, fit.model, fit.rows
    chosen = _evenly(rows, distinct(np.append(verdicts.left, np.flatnonzero(entities))), _most_rows(model))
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
        fold = combined(np.where(by_entity[kept], entities[left[kept]], np.minimum(*own)), 0) % FOLDS
        inputs, always = take(inputs, kept)._replace(lists=np.arange(size)), np.ones(size, dtype=bool)
        trial = _Trial(inputs, Answers(same, ~same, weight, fold), always, same, always)
        model = _calibrated(model, trial, None, min(len(chosen), round(weight.sum())))
    return fit._replace(
        model=model, texts=None if model.calibration and model.calibration.words is not None else fit.texts
    )


def _most_rows(model: Model) -> int:
    return _MOST_SENTENCES if model.scorer and model.scorer.sentences else _MOST_ROWS


def _evenly(rows: Rows, chosen: np.ndarray, most: int) -> np.ndarray:
    """A sample that does not depend on the order of the rows."""
    hashes = np.append(rows.records.hashes, 0)[rows.record[chosen]] if len(chosen) > most else chosen
    return np.sort(chosen[np.argsort(hashes, kind="stable")[:most]])


def _read(labels: Labels, index: Index) -> tuple[_Known, np.ndarray]:
    """Also gives the examples to remember: pairs of a labelled row and a right record, which is `ABSENT` for none."""
    schema, record = index.schema, index.rows.record
    table = labelled_table([label.left for label in labels.labels], schema, 0)
    used = schema.used_columns(0)
    keys = [tuple(str(row[column]) for column in used) for row in table.rows]
    first = dict(sorted({key: number for number, key in enumerate(keys)}.items()))
    numbers, table = {key: number for number, key in enumerate(first)}, table.take(list(first.values()))
    size, said = len(numbers), dict[tuple[int, int], bool]()
    entry, block = np.full((2, size), ABSENT)
    is_settled, is_example, is_usable = np.zeros((3, size), dtype=bool)
    examples: dict[tuple[int, int], bool] = {}
    for key, label, partners, namesakes in zip(keys, labels.labels, labels.partners, labels.namesakes, strict=True):
        row = numbers[key]
        is_example[row], is_usable[row] = label.is_example, is_usable[row] or bool(partners) or label.right is None
        is_settled[row] |= label.right is None
        said |= {(row, right): label.same for right in partners}
        if label.same or (partners and not schema.values):
            examples |= {(row, own): label.same for own in record[namesakes].tolist() if own != ABSENT}
        elif label.right is None and not schema.values:
            examples[row, ABSENT] = True
        block[row] = index.rows.block[namesakes[0]] if namesakes else block[row]
    left, right, same = np.array([(*pair, same) for pair, same in said.items()], dtype=int).reshape(-1, 3).T
    is_settled[left[same == 1]] = True
    np.maximum.at(entry, left[same == 1], record[right[same == 1]])
    for place, (column, _) in enumerate(schema.equal):  # an example need not repeat a cell that must be equal
        for row in np.flatnonzero(block != ABSENT).tolist():
            table.rows[row][column] = table.rows[row][column] or index.block_keys[block[row]][place]
    try:
        with muted(), collected(alone=True):
            rows = index.read(table)
    except AssinError as error:
        warn("labels_without_values", cause=error.message)
        values = {column for field in schema.values for column in field.left} - {
            c for c, _, _ in schema.text_columns(0)
        }
        rows = index.read(
            replace(table, rows=[["" if n in values else c for n, c in enumerate(r)] for r in table.rows])
        )
    codes = codes_of(left, right)
    known = _Known(rows, entry, is_settled, is_example, is_usable, codes[same == 1], codes[same == 0])
    named = [
        pair
        for pair, holds in examples.items()
        if holds and rows.record[pair[0]] != ABSENT and not (schema.values and names_nothing(rows.texts[pair[0]]))
    ]
    return known, np.array(named, dtype=int).reshape(-1, 2)


def _entries(index: Index, records: np.ndarray) -> np.ndarray:
    """A right text is one entry in every block."""
    texts = index.rows.records
    return np.where(records == ABSENT, NO_ENTRY, texts.hashes[records] - texts.blocks[records])


def _remember(rows: Rows, examples: np.ndarray, index: Index, sample: Texts, model: Model) -> Memory:
    assert model.scorer
    records = rows.record[examples[:, 0]]
    _, first, number = np.unique(unblocked(rows.records).hashes[records], return_index=True, return_inverse=True)
    example, entry = np.unique([number, _entries(index, examples[:, 1])], axis=1)
    return Memory.fit(rows.records.take(records[first]), example, entry, sample, model.scorer.settings)


def _trials(index: Index, model: Model, known: _Known, chosen: np.ndarray) -> list[_Trial]:
    rows, memory = known.rows, model.memory

    def recall(records: np.ndarray, hidden: np.ndarray | None) -> Recalled | None:
        return memory.recall(rows.records.take(records), index.texts, True, hidden) if memory and index.texts else None

    def tried(
        some: np.ndarray, records: np.ndarray, recalled: Recalled | None, weight: float, removed: np.ndarray | None
    ) -> _Trial:
        texts: TextPairs | None = None
        if model.scorer and index.texts and len(records):
            texts = rate_records(
                model.scorer, index.texts, rows.records.take(records), records, recalled, True, removed
            )
        compared = ComparedRows(index, rows, some, texts, Blocking(model.settings.copies, None))
        return _trial(index, model, known, compared, weight, removed is not None)

    records = distinct(rows.record[chosen])
    records = records[records != ABSENT]
    trials = [tried(chosen, records, recall(records, None) if len(records) else None, 1, None)]
    with_entry = chosen[(known.entry[chosen] != ABSENT) & (rows.record[chosen] != ABSENT)]
    # A row with partners of several texts would keep one of them.
    texts_of_row = np.bincount(
        pairs_of(distinct(codes_of(*_records_of(known.partners, index))))[0], minlength=len(rows)
    )
    hiding = _evenly(rows, with_entry[texts_of_row[with_entry] == 1], _most_rows(model) // 3)
    refusals_are_rare = (known.entry[chosen] == ABSENT).mean() < _RARE_REFUSALS
    if not memory or not len(hiding) or not (refusals_are_rare or known.is_example[chosen].mean() > 0.5):
        return trials
    # Each text is tried once, because it is rated once.
    records, first = np.unique(rows.record[hiding], return_index=True)
    hiding, scale = hiding[first], len(with_entry) / len(first)
    folds, parts = _entries(index, known.entry[hiding]) % _HIDING_FOLDS, []
    for fold in progress(distinct(folds), "Learning", unit=" folds"):
        own = np.flatnonzero(folds == fold)
        part = recall(records[own], memory.entry[(memory.entry % _HIDING_FOLDS == fold) & (memory.entry != NO_ENTRY)])
        assert part
        parts.append(part._replace(left=own[part.left]))
    recalled = joined(parts)
    recalled = take(recalled, np.argsort(codes_of(recalled.left, recalled.right)))
    trials.append(tried(np.sort(hiding), records, recalled, _NEW_ENTRY * scale, None))
    if refusals_are_rare:
        trials.append(tried(np.sort(hiding), records, recalled, _REMOVED_ENTRY * scale, known.entry[hiding]))
    return [trials[0], *(one._replace(is_real=~one.is_real) for one in trials[1:])]


def _records_of(codes: np.ndarray, index: Index) -> tuple[np.ndarray, np.ndarray]:
    left, right = pairs_of(codes)
    return left, index.rows.record[right] + 1


def _trial(
    index: Index, model: Model, known: _Known, compared: ComparedRows, weight: float, is_removed: bool
) -> _Trial:
    inputs, codes = compared.inputs(compared.weighed(model.weights)), codes_of(compared.left, compared.right)
    is_partner = np.isin(codes, known.partners)
    order = np.lexsort((-(inputs.base + 20 * inputs.recalled.any(axis=1)), inputs.lists))
    kept = np.sort(order[rank_in_group(inputs.lists[order]) < _MOST_CANDIDATES])
    kept = kept[~is_partner[kept]] if is_removed else kept  # its amount or its document may still propose it
    left, is_partner = compared.left[kept], is_partner[kept]
    opens = opens_group(left)
    rows, lists = left[opens], opens.cumsum() - 1
    is_possible = np.where(known.is_settled[left], is_partner, ~np.isin(codes[kept], known.refused))
    # Folds by entry would train an entry's words on its wrong candidates alone, and so give its label away.
    fold = combined(known.rows.record[rows], 0) % FOLDS
    answers = Answers(is_possible, ~group_any(lists[is_partner], len(rows)), np.full(len(rows), weight), fold)
    has_partner = np.isin(rows, pairs_of(known.partners)[0]) & (not is_removed)
    return _Trial(
        take(inputs, kept)._replace(lists=lists), answers, known.is_settled[rows], has_partner, np.ones(len(rows), bool)
    )


def _joined(trials: list[_Trial]) -> _Trial:
    trials = [one for one in trials if len(one.is_real)] or trials[:1]
    starts = np.cumsum([0, *(len(one.is_real) for one in trials)])
    return joined(
        [
            one._replace(inputs=one.inputs._replace(lists=one.inputs.lists + s))
            for one, s in zip(trials, starts, strict=False)
        ]
    )


def _calibrated(model: Model, trial: _Trial, at_hand: Inputs | None, labels: int) -> Model:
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
    if at_hand and _differ(inputs, trial.is_real, at_hand):
        notice("rows_unlike_examples")
        return replace(model, calibration=calibration)
    return replace(model, calibration=calibration, reliability=Reliability.of(after, labels))


def _shifted(calibration: Calibration, trial: _Trial, held_out: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The held-out log odds, and the weights that give the labelled rows the outcomes of the rows at hand."""
    assert calibration.offsets is not None
    inputs, answers = trial.inputs, trial.answers
    offsets, is_partner = (
        calibration.offsets[inputs.outcomes],
        answers.is_possible & ~answers.may_have_none[inputs.lists],
    )
    own = np.zeros(len(answers.weight))
    own[inputs.lists[is_partner]] = offsets[is_partner]
    return held_out + offsets, answers.weight * np.exp(own)


def _checked(trial: _Trial, log_odds: np.ndarray, weight: np.ndarray) -> Checked:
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
