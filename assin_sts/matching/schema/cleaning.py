"""A row's texts, without the words that the user asked to ignore."""

import re
from collections.abc import Sequence

from assin_sts.errors import AssinError
from assin_sts.matching.schema.columns import LETTER_OR_DIGIT
from assin_sts.matching.tokens import EMOJI
from assin_sts.tables import Table
from assin_sts.text.normalisation import MAX_CHARACTERS, fold, normalise


def read_texts(
    table: Table, columns: Sequence[int], ignored: Sequence[str]
) -> tuple[list[str], list[list[str]]]:
    """Each row's cells joined, which is empty for a row that has nothing to match on; and the cells
    of each column.
    """
    cells = [list(map(normalise, table.cells(column))) for column in columns]
    joined = (
        cells[0]
        if len(cells) == 1
        else [" ".join(filter(None, row)) for row in zip(*cells, strict=True)]
    )
    if long := [row for row, text in enumerate(joined) if len(text) > MAX_CHARACTERS]:
        raise AssinError(
            "text_too_long", place=table.where(long[0]), rows=len(long), limit=MAX_CHARACTERS
        )
    texts = clean_texts(joined, ignored) if cells else [""] * len(table.rows)
    return texts, [texts] if len(cells) == 1 else [clean_texts(column, ignored) for column in cells]


def clean_texts(texts: list[str], ignored: Sequence[str]) -> list[str]:
    phrases = sorted(
        (key for phrase in ignored if (key := _bare_words(phrase))), key=len, reverse=True
    )
    kept = [_without(text, phrases) for text in texts] if phrases else texts
    return [text if LETTER_OR_DIGIT.search(text) or EMOJI.search(text) else "" for text in kept]


def _bare_words(text: str) -> list[str]:
    """Without capitals, accents and marks.

    The surname Sá keeps its accent, or it would be the legal form.
    """
    words = [re.sub(r"[\W_]", "", token) for token in normalise(text).lower().split()]
    after_de = [False, *(word == "de" for word in words)]
    return [
        "sá" if word == "sá" or (word == "sa" and de) else fold(word)
        for word, de in zip(words, after_de, strict=False)
    ]


def _without(text: str, phrases: list[list[str]]) -> str:
    """`ltda` also removes `LTDA.`, and `sa` removes `S/A`."""
    tokens, bare, kept, place = text.split(), _bare_words(text), [], 0
    while place < len(tokens):
        size = next(
            (len(phrase) for phrase in phrases if bare[place : place + len(phrase)] == phrase), 0
        )
        kept += [] if size else [tokens[place]]
        place += size or 1
    return " ".join(kept).strip(" ,-")
