"""Match the labelled rows as if they were new, so that the calibration has lists to learn from."""

from dataclasses import replace

import numpy as np

from assin_sts.matching.candidates.index import Index
from assin_sts.matching.hashes import combined
from assin_sts.matching.labels.labelled_rows import Known
from assin_sts.matching.model.calibration import FOLDS
from assin_sts.matching.model.memory import NO_ENTRY
from assin_sts.matching.model.model import Model, records_of, with_texts
from assin_sts.matching.pairs import NO_PAIRS, Pairs, list_max, list_sum
from assin_sts.matching.schema.rows import ABSENT, Rows
from assin_sts.runtime.arrays import codes_of, distinct, opens_group, pairs_of, rank_in_group
from assin_sts.runtime.notices import progress

# That the calibration learns from. A sentence model is far slower than the networks.
_MOST_ROWS, _MOST_SENTENCES = 3000, 600
_MOST_CANDIDATES = 40
# A row is also tried as if its entry had no examples yet, and as if its entry were not in the right
# table.
_NEW_ENTRIES = (0.13, 0.9)  # the least and the greatest weight of the first, as a share
_REMOVED_ENTRY = 0.3  # the weight of the second
_HIDING_FOLDS = 5
_RARE_REFUSALS = 0.15  # if fewer labelled rows have no partner, the trials must make some


def most_rows(model: Model) -> int:
    return _MOST_SENTENCES if model.text and model.text.meanings else _MOST_ROWS


def even_sample(rows: Rows, chosen: np.ndarray, most: int) -> np.ndarray:
    """A sample that does not depend on the order of the rows."""
    hashes = np.append(rows.records.hashes, 0)[rows.record[chosen]]
    return np.sort(chosen[np.argsort(hashes, kind="stable")[:most]])


def entries_of(index: Index, records: np.ndarray) -> np.ndarray:
    """A right text is one entry in every block."""
    texts = index.rows.records
    return np.where(records == ABSENT, NO_ENTRY, texts.hashes[records] - texts.blocks[records])


def _weighed(trial: Pairs, factor: float) -> Pairs:
    return trial.with_columns({"weight": factor * trial["weight"]})


def _share_of_new_entries(real: Pairs, as_new: Pairs, at_hand: Pairs) -> float:
    """By how near the rows at hand are to their nearest examples, between the rows of the two
    trials.
    """
    seen, unseen, own = (
        list_max(one.left, one.get("memory.nearest_of_all"))[opens_group(one.left)].mean()
        if len(one)
        else 0
        for one in (real, as_new, at_hand)
    )
    return float(np.clip((seen - own) / max(seen - unseen, 1e-3), *_NEW_ENTRIES))


class Trials:
    def __init__(self, model: Model, index: Index, known: Known) -> None:
        self._model = replace(model, settings=replace(model.settings, spreads_copies=False))
        self._index, self._known = index, known
        # The many spellings of one entity teach less than as many entities would.
        entry = np.where(known.entry == ABSENT, -1 - np.arange(len(known.entry)), known.entry)
        _, number, sizes = np.unique(entry, return_inverse=True, return_counts=True)
        self._own_weight = np.minimum(np.median(sizes) / sizes[number], 1) ** 0.5

    def of(self, chosen: np.ndarray, at_hand: Pairs) -> Pairs:
        """The trial that `Learner` takes. `at_hand` has candidates of the rows to match."""
        known = self._known
        records = records_of(known.rows, chosen)
        trials = [self._tried(chosen, records, self._recalled(records), weight=1)]
        with_entry = chosen[(known.entry[chosen] != ABSENT) & (known.rows.record[chosen] != ABSENT)]
        records, hiding = self._with_one_entry(with_entry)
        refusals_are_rare = (known.entry[chosen] == ABSENT).mean() < _RARE_REFUSALS
        is_needed = refusals_are_rare or known.is_example[chosen].mean() > 0.5
        if self._model.memory and len(hiding) and is_needed:
            recalled = self._recalled_without_own_entry(records, known.entry[hiding])
            scale = len(with_entry) / len(hiding)
            as_new = self._tried(hiding, records, recalled, weight=scale)
            share = _share_of_new_entries(trials[0], as_new, at_hand)
            trials = [_weighed(trials[0], 1 - share), _weighed(as_new, share)]
            if refusals_are_rare:
                removed = known.entry[hiding]
                trials.append(
                    self._tried(hiding, records, recalled, _REMOVED_ENTRY * scale, removed)
                )
        numbered = [
            replace(one, left=one.left + number * len(known.rows))
            for number, one in enumerate(trials)
        ]
        trial = Pairs.joined(numbered)
        return replace(trial, left=opens_group(trial.left).cumsum() - 1)

    def _with_one_entry(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Some records, and a row of each. A row with partners of several texts would keep one."""
        rows = self._known.rows
        left, right = pairs_of(self._known.partners)
        left = pairs_of(distinct(codes_of(left, self._index.rows.record[right] + 1)))[0]
        chosen = chosen[np.bincount(left, minlength=len(rows))[chosen] == 1]
        chosen = even_sample(rows, chosen, most_rows(self._model) // 3)
        records, first = np.unique(rows.record[chosen], return_index=True)
        return records, chosen[first]

    def _recalled(self, records: np.ndarray, hidden: np.ndarray | None = None) -> Pairs | None:
        memory, right = self._model.memory, self._index.texts
        if not memory or not right or not len(records):
            return None
        return memory.recall(
            self._known.rows.records.take(records), right, is_held_out=True, hidden=hidden
        )

    def _recalled_without_own_entry(self, records: np.ndarray, entries: np.ndarray) -> Pairs:
        assert self._model.memory
        remembered = self._model.memory.entry[self._model.memory.entry != NO_ENTRY]
        folds = entries_of(self._index, entries) % _HIDING_FOLDS
        parts = []
        for fold in progress(distinct(folds), "Learning", unit=" folds"):
            own = np.flatnonzero(folds == fold)
            part = self._recalled(
                records[own], hidden=remembered[remembered % _HIDING_FOLDS == fold]
            )
            assert part is not None
            parts.append(replace(part, left=own[part.left]))
        return Pairs.joined(parts)

    def _tried(
        self,
        chosen: np.ndarray,
        records: np.ndarray,
        recalled: Pairs | None,
        weight: float,
        removed: np.ndarray | None = None,
    ) -> Pairs:
        """`removed` has a right record for each of the records, which it must not find."""
        model, index, known = self._model, self._index, self._known
        texts = NO_PAIRS
        if model.text and index.texts and len(records):
            search = model.text.search(index.texts, known.rows.records.take(records), own=removed)
            rated = model.text.rate(search, more=[] if recalled is None else [recalled.codes])
            texts = with_texts(rated, records, recalled)
        pairs = model.compare(index, known.rows, np.sort(chosen), texts)
        if removed is not None:  # its amount or its document may still propose the partner
            pairs = pairs.take(~np.isin(pairs.codes, known.partners))
        pairs = model.weigh(index, pairs)
        order = np.lexsort(
            (-pairs.log_odds, -pairs.get("memory.is_recalled").astype(int), pairs.left)
        )
        pairs = pairs.take(np.sort(order[rank_in_group(pairs.left) < _MOST_CANDIDATES]))
        left, is_partner = pairs.left, np.isin(pairs.codes, known.partners)
        is_refused = np.isin(pairs.codes, known.refused)
        return pairs.with_columns(
            {
                "is_possible": np.where(known.is_settled[left], is_partner, ~is_refused),
                "may_have_none": list_sum(left, is_partner) == 0,
                "weight": weight * self._own_weight[left],
                # Folds by entry would train an entry's words on its wrong candidates alone.
                "fold": combined(known.rows.record[left], 0) % FOLDS,
                "entry": known.entry[left],
            }
        )
