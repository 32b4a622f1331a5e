"""What agreed and what did not in each pair of texts, kept as words so that it can be said in any language."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from assin_sts.features.records.alignment import Side
from assin_sts.features.records.contrasts import Contrast
from assin_sts.features.records.relations import Relation
from assin_sts.features.records.tokens import CODE_SIGN
from assin_sts.features.records.vocabulary import Kind
from assin_sts.matching.scoring.pair_features import ComparedPairs
from assin_sts.runtime.arrays import rank_in_group

NO_CONFLICT = -1
# A reason names these. The later contrasts are common in true pairs.
CONFLICTS = [kind for kind in Contrast if kind < Contrast.NUMBER]
_SHOWN = 4  # words in each list


class Differences(NamedTuple):
    """Each array has a value for each pair."""

    identical: np.ndarray
    shared: np.ndarray  # the number of the left text's words that the right text has
    words: np.ndarray  # the number of the left text's words
    variants: np.ndarray  # such as "arr = arroz"
    only_left: np.ndarray
    only_right: np.ndarray
    conflict: np.ndarray  # a `Contrast`, or `NO_CONFLICT`
    conflict_words: np.ndarray


def no_differences(size: int) -> Differences:
    empty, counts = np.full(size, "", dtype=object), np.zeros(size, np.int16)
    return Differences(
        np.zeros(size, bool), counts, counts, empty, empty, empty, np.full(size, NO_CONFLICT, np.int8), empty
    )


def differences_of(pairs: ComparedPairs) -> Differences:
    a, b, words = pairs.a, pairs.b, pairs.tables.vocabulary.words
    inexact = np.flatnonzero((a.relation > Relation.SAME) & a.is_content)
    variants = words[a.word[inexact]] + " = " + words[b.word[a.partner[inexact]]]
    conflict, conflict_words = np.full(pairs.size, NO_CONFLICT, np.int8), np.full(pairs.size, "", dtype=object)
    for found in reversed([found for found in pairs.found if found.kind in CONFLICTS and len(found.pair)]):
        shown = [
            words[side.word[tokens]] for side, tokens in ((a, found.token_a), (b, found.token_b)) if tokens[0] >= 0
        ]
        conflict[found.pair] = found.kind
        conflict_words[found.pair] = [" / ".join(both).replace(CODE_SIGN, "") for both in zip(*shown, strict=True)]
    conflict[pairs.identical] = NO_CONFLICT
    return Differences(
        pairs.identical,
        a.total(a.is_content & (a.partner >= 0)).astype(np.int16),
        a.total(a.is_content & a.counts).astype(np.int16),
        _listed(a.pair[inexact], variants, pairs.size),
        _unmatched_words(a, words),
        _unmatched_words(b, words),
        conflict,
        conflict_words,
    )


def _unmatched_words(side: Side, words: np.ndarray) -> np.ndarray:
    unmatched = np.flatnonzero(side.is_unmatched & (side.kind != Kind.STOP) & (side.kind != Kind.BANK))
    shown = words[side.word[unmatched]]
    codes = side.kind[unmatched] == Kind.CODE
    shown[codes] = [code.removeprefix(CODE_SIGN) for code in shown[codes]]
    return _listed(side.pair[unmatched], shown, side.size)


def _listed(pairs: np.ndarray, words: np.ndarray, size: int) -> np.ndarray:
    ranks = rank_in_group(pairs)
    shown = np.where(ranks == _SHOWN, "…", words)[ranks <= _SHOWN].tolist()
    bounds = np.searchsorted(pairs[ranks <= _SHOWN], np.arange(size + 1)).tolist()
    return np.array([", ".join(shown[start:end]) for start, end in pairwise(bounds)], dtype=object)
