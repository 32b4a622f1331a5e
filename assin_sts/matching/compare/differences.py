"""What agreed and what did not in each pair of texts, kept as words so that it can be said in any
language.
"""

import sys

import numpy as np
from scipy.sparse import csr_array

from assin_sts.features.records.alignment import Side
from assin_sts.features.records.contrasts import Contrast
from assin_sts.features.records.relations import Relation
from assin_sts.features.records.tokens import CODE_SIGN
from assin_sts.features.records.vocabulary import Kind
from assin_sts.matching.compare.texts import ComparedPairs
from assin_sts.matching.hashes import combined
from assin_sts.matching.pairs import MISSING, Columns
from assin_sts.runtime.arrays import rank_in_group

# A reason names these. The later contrasts are common in true pairs.
CONFLICTS = [kind for kind in Contrast if kind < Contrast.NUMBER]
_TERM_COLUMNS = 1 << 17
_SHOWN = 4  # words in each list


def differences_of(pairs: ComparedPairs) -> Columns:
    a, b, words = pairs.a, pairs.b, pairs.tables.vocabulary.words
    inexact = np.flatnonzero((a.relation > Relation.SAME) & a.is_content)
    variants = words[a.word[inexact]] + " = " + words[b.word[a.partner[inexact]]]
    conflict, conflict_words = (
        np.full(pairs.size, MISSING, np.int8),
        np.full(pairs.size, "", dtype=object),
    )
    for found in reversed(
        [found for found in pairs.found if found.kind in CONFLICTS and len(found.pair)]
    ):
        shown = [
            words[side.word[tokens]]
            for side, tokens in ((a, found.token_a), (b, found.token_b))
            if tokens[0] >= 0
        ]
        conflict[found.pair] = found.kind
        conflict_words[found.pair] = [
            " / ".join(both).replace(CODE_SIGN, "") for both in zip(*shown, strict=True)
        ]
    conflict[pairs.identical] = MISSING
    return {
        "text.is_compared": np.ones(pairs.size, dtype=bool),
        "text.identical": pairs.identical,
        "text.words": a.total(a.is_content).astype(np.int16),  # of the left text
        "text.shared": a.total(a.is_content & (a.partner >= 0)).astype(np.int16),
        "text.variants": _listed(a.pair[inexact], variants, pairs.size),  # such as "arr = arroz"
        "text.only_left": _unmatched_words(a, words),
        "text.only_right": _unmatched_words(b, words),
        "text.conflict": conflict,
        "text.conflict_words": conflict_words,
    }


def terms_of(pairs: ComparedPairs) -> csr_array:
    """What labels give weights to, as hashed columns.

    They are each word that is on one side alone, each shared word, and each pair of words that
    differ.
    """
    a, b, term = pairs.a, pairs.b, pairs.tables.words.term
    i, j = pairs.alignment.unmatched_a, pairs.alignment.unmatched_b
    tokens = [(a, a.is_unmatched), (b, b.is_unmatched), (a, (a.partner >= 0) & a.is_content)]
    rows = np.concatenate([*(side.pair[kept] for side, kept in tokens), a.pair[i]])
    keys = [combined(term[side.word[kept]], role) for role, (side, kept) in enumerate(tokens)]
    keys.append(combined(term[a.word[i]], term[b.word[j]]))
    # Long texts have very many pairs of words, so each counts less.
    crossed = np.bincount(a.pair[i], minlength=pairs.size)[a.pair[i]] ** -0.25
    values = np.append(np.ones(len(rows) - len(i)), crossed).astype(np.float32)
    columns = np.concatenate(keys) & (_TERM_COLUMNS - 1)
    return csr_array((values, (rows, columns)), shape=(pairs.size, _TERM_COLUMNS))


def _unmatched_words(side: Side, words: np.ndarray) -> np.ndarray:
    unmatched = np.flatnonzero(
        side.is_unmatched & (side.kind != Kind.STOP) & (side.kind != Kind.BANK)
    )
    shown = words[side.word[unmatched]]
    codes = side.kind[unmatched] == Kind.CODE
    shown[codes] = [code.removeprefix(CODE_SIGN) for code in shown[codes]]
    return _listed(side.pair[unmatched], shown, side.size)


def _listed(pairs: np.ndarray, words: np.ndarray, size: int) -> np.ndarray:
    ranks = rank_in_group(pairs)
    words[ranks == _SHOWN] = "…"
    is_shown, listed = ranks <= _SHOWN, np.full(size, "", dtype=object)
    marks = np.array([", ", "\n"], dtype=object)[(ranks[is_shown] == 0).astype(int)]
    lines = "".join(np.column_stack([marks, words[is_shown]]).ravel().tolist()).split("\n")
    # A large result has each list many times.
    listed[pairs[ranks == 0]] = list(map(sys.intern, lines[1:]))
    return listed
