"""Match the labelled rows as if they were new, so that the calibration has lists of candidates to learn from."""

from typing import NamedTuple

import numpy as np

from assin_sts.matching.arrays import joined, take
from assin_sts.matching.hashes import combined
from assin_sts.matching.index import Index
from assin_sts.matching.learning.labelled_rows import Known
from assin_sts.matching.model import Model
from assin_sts.matching.rows import ABSENT, Rows
from assin_sts.matching.scoring.calibration import FOLDS, Answers, Inputs
from assin_sts.matching.scoring.memory import NO_ENTRY, Recalled
from assin_sts.matching.scoring.row_pairs import Blocking, ComparedRows
from assin_sts.matching.scoring.text_pairs import TextPairs, rate_records
from assin_sts.runtime.arrays import codes_of, distinct, group_any, opens_group, pairs_of, rank_in_group
from assin_sts.runtime.notices import progress

_MOST_ROWS, _MOST_SENTENCES = 3000, 600  # that the calibration learns from
_MOST_CANDIDATES = 40
# A row is also judged as if its entry had no examples yet, and as if its entry were not in the right table.
_NEW_ENTRY, _REMOVED_ENTRY = 0.15, 0.3  # the weights of those trials, against 1
_HIDING_FOLDS = 5
_RARE_REFUSALS = 0.15


class Trial(NamedTuple):
    """Lists of candidates, with what is known about them."""

    inputs: Inputs
    answers: Answers
    is_settled: np.ndarray  # for each list
    has_partner: np.ndarray  # for each list
    is_real: np.ndarray  # for each list: False if anything was hidden from it


def most_rows(model: Model) -> int:
    return _MOST_SENTENCES if model.scorer and model.scorer.sentences else _MOST_ROWS


def even_sample(rows: Rows, chosen: np.ndarray, most: int) -> np.ndarray:
    """A sample that does not depend on the order of the rows."""
    hashes = np.append(rows.records.hashes, 0)[rows.record[chosen]] if len(chosen) > most else chosen
    return np.sort(chosen[np.argsort(hashes, kind="stable")[:most]])


def entries_of(index: Index, records: np.ndarray) -> np.ndarray:
    """A right text is one entry in every block."""
    texts = index.rows.records
    return np.where(records == ABSENT, NO_ENTRY, texts.hashes[records] - texts.blocks[records])


def trials_of(index: Index, model: Model, known: Known, chosen: np.ndarray) -> list[Trial]:
    rows, memory = known.rows, model.memory

    def recall(records: np.ndarray, hidden: np.ndarray | None) -> Recalled | None:
        return memory.recall(rows.records.take(records), index.texts, True, hidden) if memory and index.texts else None

    def tried(
        some: np.ndarray, records: np.ndarray, recalled: Recalled | None, weight: float, removed: np.ndarray | None
    ) -> Trial:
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
    hiding = even_sample(rows, with_entry[texts_of_row[with_entry] == 1], most_rows(model) // 3)
    refusals_are_rare = (known.entry[chosen] == ABSENT).mean() < _RARE_REFUSALS
    if not memory or not len(hiding) or not (refusals_are_rare or known.is_example[chosen].mean() > 0.5):
        return trials
    # Each text is tried once, because it is rated once.
    records, first = np.unique(rows.record[hiding], return_index=True)
    hiding, scale = hiding[first], len(with_entry) / len(first)
    folds, parts = entries_of(index, known.entry[hiding]) % _HIDING_FOLDS, []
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


def _trial(index: Index, model: Model, known: Known, compared: ComparedRows, weight: float, is_removed: bool) -> Trial:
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
    may_have_none = ~group_any(lists[is_partner], len(rows))
    answers = Answers(is_possible, may_have_none, np.full(len(rows), weight), fold, known.entry[rows])
    has_partner = np.isin(rows, pairs_of(known.partners)[0]) & (not is_removed)
    return Trial(
        take(inputs, kept)._replace(lists=lists), answers, known.is_settled[rows], has_partner, np.ones(len(rows), bool)
    )


def joined_trials(trials: list[Trial]) -> Trial:
    trials = [one for one in trials if len(one.is_real)] or trials[:1]
    starts = np.cumsum([0, *(len(one.is_real) for one in trials)])
    return joined(
        [
            one._replace(inputs=one.inputs._replace(lists=one.inputs.lists + s))
            for one, s in zip(trials, starts, strict=False)
        ]
    )
