"""Give pairs of rows the evidence of their texts, and compare their other columns."""

from dataclasses import replace
from enum import IntEnum

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from assin_sts.features.records import lexicon
from assin_sts.features.records.tokens import tokens_of
from assin_sts.matching.candidates.index import Index
from assin_sts.matching.pairs import MISSING, Columns, Pairs
from assin_sts.matching.schema.rows import ABSENT, Rows

_WORDING = lexicon.BANK | lexicon.STOP
_WORDING |= {
    *"agencia ag banco cc cheque conta corrente dinheiro especie identificado online".split()
}
_MOST_EDITS = 30  # more edits than these count alike


class TextState(IntEnum):
    ABSENT = MISSING  # a row has no text
    UNLIKE = 0  # the search by texts did not find this pair
    COMPARED = 1
    SAME_WORDS = 2
    SAME_CELLS = 3  # in one table


def naming_words(text: str) -> frozenset[str]:
    """Those that are not a bank's wording."""
    return (
        frozenset(token for token in tokens_of(text) if token.isalpha() and len(token) > 1)
        - _WORDING
    )


def compare_rows(index: Index, rows: Rows, candidates: Pairs, texts: Pairs) -> Pairs:
    """`texts` has the pairs of records that were compared."""
    left, right = candidates.left, candidates.right
    a, b = rows.record[left], index.rows.record[right]
    pairs = replace(texts.at(a, b), left=left, right=right)
    has_texts = (a != ABSENT) & (b != ABSENT)
    states = {
        TextState.SAME_CELLS: has_texts & (a == b) & index.schema.is_one_table,
        TextState.SAME_WORDS: pairs.get("text.identical") > 0,
        TextState.COMPARED: pairs.get("text.is_compared") > 0,
        TextState.UNLIKE: has_texts,
    }
    typed_a = [rows.texts[row] for row in left.tolist()]
    typed_b = [index.rows.texts[row] for row in right.tolist()]
    columns: Columns = {
        "text.state": np.select(list(states.values()), list(states), TextState.ABSENT).astype(
            np.int8
        ),
        # Of two equally likely candidates, the one that is typed more like the row comes first.
        "text.edits": cpdist(
            typed_a, typed_b, scorer=Levenshtein.distance, score_cutoff=_MOST_EDITS, dtype=np.uint8
        ),
    }
    if index.schema.comparisons:
        silent = {text for text in set(typed_a) if not naming_words(text)}
        columns["text.is_silent"] = ~has_texts | np.array(
            [text in silent for text in typed_a], dtype=bool
        )
    return pairs.with_columns(columns | value_columns(index, rows, pairs))


def value_columns(index: Index, rows: Rows, pairs: Pairs) -> Columns:
    columns: Columns = {}
    for name, comparison in index.schema.comparisons.items():
        found = comparison.compare(
            rows.values[name], index.rows.values[name], pairs.left, pairs.right
        )
        columns |= {
            f"{name}.level": found.level.astype(np.int8),
            f"{name}.gap": found.gap,
            f"{name}.u": found.u_probability,
            f"{name}.related_u": found.related_u,
        }
        if found.values is not None:
            columns[f"{name}.values"] = found.values
    return columns
