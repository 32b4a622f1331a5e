"""Pair the text columns of two tables, when the user names no pairs."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import product

import numpy as np

from assin_sts.features.records import lexicon
from assin_sts.features.records.tokens import tokens_of
from assin_sts.matching.schema.columns import Column, text_kind
from assin_sts.matching.schema.kinds.base import Field
from assin_sts.tables.table import column_key

WORD_SAMPLE = 3000  # distinct cells
# The share of one column's words that its partner must have.
_SAME_WORDS, _SAME_WORDS_IF_NAMED_ALIKE = 0.3, 0.05
_FEW_ROWS = 20  # in a smaller table, columns with one name are partners even if they share no word
_LONG, _TIMES_LONGER = 15, 2  # words


def places_of(columns: Sequence[Column]) -> tuple[int, ...]:
    return tuple(place for column in columns for place in column.places)


def descriptions(left: Sequence[Column], right: Sequence[Column]) -> list[list[Column]]:
    """Each table's long texts that stand beside a name, and the other table's columns that are
    called as they are.
    """

    def is_description(column: Column, own: Sequence[Column], other: Sequence[Column]) -> bool:
        def has_name(side: Sequence[Column], fewest: float) -> bool:
            short = [
                c
                for c in side
                if c.kind != "address" and 1.5 <= c.mean_words <= column.mean_words / _TIMES_LONGER
            ]
            return any(len(c.cells) >= fewest for c in short)

        is_long = column.kind == "text" and column.mean_words >= _LONG
        return is_long and has_name(own, 0.7 * len(column.cells)) and has_name(other, 1)

    sides = (left, right), (right, left)
    names = {
        column_key(c.name) for own, other in sides for c in own if is_description(c, own, other)
    }
    found = [
        [column for column in side if column_key(column.name) in names] for side in (left, right)
    ]
    return [
        long if len(long) < len(side) else []
        for long, side in zip(found, (left, right), strict=True)
    ]


def choose_fields(
    left: Sequence[Column], right: Sequence[Column], keep_all: Collection[int] = ()
) -> list[Field]:
    """Group text columns that share their words.

    A column that shares none is left out, unless its side is in `keep_all`.
    """
    if not left or not right:
        return []
    if len(left) == len(right) == 1:
        return [Field(left[0].places, right[0].places, text_kind([*left, *right]))]
    links = _links(left, right)
    groups: list[tuple[set[int], set[int]]] = []
    for i, j in links:
        joined = [group for group in groups if i in group[0] or j in group[1]]
        groups = [group for group in groups if group not in joined]
        groups.append(
            ({i}.union(*(group[0] for group in joined)), {j}.union(*(group[1] for group in joined)))
        )
    groups.sort(key=lambda group: min(group[0]))
    richest = [
        max(range(len(side)), key=lambda i: sum(map(len, side[i].cells))) for side in (left, right)
    ]
    unlinked = [
        set(range(len(side))).difference(*(group[n] for group in groups))
        for n, side in enumerate((left, right))
    ]
    # The column with the most text is what the rows are about, even if the other table words it
    # differently.
    if all(richest[n] in unlinked[n] for n in (0, 1)):
        groups.insert(0, ({richest[0]}, {richest[1]}))
    for n in (0, 1):
        loose = set(range(len((left, right)[n]))).difference(*(group[n] for group in groups))
        groups[0][n].update(loose if n in keep_all else ())
    chosen = [([left[i] for i in sorted(a)], [right[j] for j in sorted(b)]) for a, b in groups]
    return [Field(places_of(a), places_of(b), text_kind([*a, *b])) for a, b in chosen]


def _stems(column: Column) -> Counter[str]:
    tokens = (token for cell in column.sample(WORD_SAMPLE) for token in tokens_of(cell))
    skipped = lexicon.STOP | lexicon.BANK | lexicon.LEGAL_FORMS
    return Counter(
        token[:5]
        for token in tokens
        if len(token) > 1 and token not in skipped and not token.isdigit()
    )


def _links(left: Sequence[Column], right: Sequence[Column]) -> list[tuple[int, int]]:
    """Each column with its best partner, if that one is good enough."""
    stems = [list(map(_stems, side)) for side in (left, right)]
    scores, accepted = (
        np.zeros((len(left), len(right))),
        np.zeros((len(left), len(right)), dtype=bool),
    )
    for (i, a), (j, b) in product(enumerate(stems[0]), enumerate(stems[1])):
        shares = [
            sum(n for stem, n in one.items() if stem in other) / max(one.total(), 1)
            for one, other in ((a, b), (b, a))
        ]
        named_alike = column_key(left[i].name) == column_key(right[j].name)
        tiny = min(len(left[i].cells), len(right[j].cells)) < _FEW_ROWS
        scores[i, j] = np.mean(shares) + named_alike
        accepted[i, j] = max(shares) >= (
            _SAME_WORDS if not named_alike else 0 if tiny else _SAME_WORDS_IF_NAMED_ALIKE
        )
    scores[~accepted] = -1
    best = {
        *enumerate(scores.argmax(axis=1).tolist()),
        *((i, j) for j, i in enumerate(scores.argmax(axis=0).tolist())),
    }
    return sorted(link for link in best if accepted[link])
