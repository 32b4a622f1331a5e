"""Which parts of a past row name its partner, and which vary from row to row."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from assin_sts.matching.compare.rows import naming_words
from assin_sts.matching.tokens import Texts

_DATE_OR_TIME = re.compile(
    r"(?<![\w/.,-])(?:[0-3]\d/[01]\d(?:/\d{2}|/\d{4})?|[01]\d/20\d\d|"
    r"[0-2]\d:[0-5]\d(?::\d\d)?)(?![\w/])"
)
_WITH_DIGIT = re.compile(r"(?<!\S)(?=\S*\d)[^\sa-zA-Z]+(?!\S)")
# The share of examples with the same words and other numbers that must have one partner.
_VARYING = 0.9


def numbers_vary(texts: Sequence[str], entries: np.ndarray) -> bool:
    """Whether the examples show that a number says nothing, as a transfer's does not.

    A dose or a flat's does.
    """
    lines: dict[frozenset[str], dict[str, int]] = {}
    for text, entry in zip(texts, entries.tolist(), strict=True):
        lines.setdefault(naming_words(text), {})[
            " ".join(_WITH_DIGIT.findall(_DATE_OR_TIME.sub("", text)))
        ] = entry
    agree = [
        len(Counter(own.values())) == 1 for words, own in lines.items() if words and len(own) > 1
    ]
    return bool(agree) and bool(np.mean(agree) >= _VARYING)


def naming_part(texts: Texts, without_numbers: bool) -> Texts:
    """Without dates and times, and in one block. A text with no other part stays whole."""

    def kept(cell: str) -> str:
        rest = _DATE_OR_TIME.sub("", cell)
        rest = _WITH_DIGIT.sub("", rest) if without_numbers and naming_words(rest) else rest
        return " ".join(rest.split()) or cell

    columns = [column._replace(cells=list(map(kept, column.cells))) for column in texts.columns]
    return replace(texts, columns=columns, blocks=np.zeros(len(texts), dtype=int))
