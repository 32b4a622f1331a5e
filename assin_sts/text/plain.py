"""Words without capitals or accents, read with no dictionary, so that a process starts and reads
quickly.
"""

import re
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from assin_sts.text.normalisation import STOP_WORDS, fold
from assin_sts.text.quantities import CARDINALS
from assin_sts.text.sequences import Sequences

PLAIN_STOP_WORDS = frozenset(map(fold, STOP_WORDS))
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+|%")
_FIGURES = {word: str(int(value)) for word, value in CARDINALS.items() if word not in ("um", "uma")}
_BATCH_WORDS = 4096


def plain_words(text: str) -> list[str]:
    """A text that has only punctuation counts as one word."""
    return _WORD.findall(fold(text)) or [text or " "]


# A network and its feature groups read the same texts one after another, and `changes` its own.
@lru_cache(maxsize=2)
def _sequences(texts: tuple[str, ...]) -> Sequences:
    return Sequences.of(map(plain_words, texts))


def plain_sequences(texts: Sequence[str]) -> Sequences:
    return _sequences(tuple(texts))


def as_figure(word: str) -> str:
    """`dois` becomes `2`, and `1.500,0` becomes `15000`. Other words stay."""
    return word.replace(".", "").replace(",", "") if word[0].isdigit() else _FIGURES.get(word, word)


def word_hashes(words: Sequence[str]) -> np.ndarray:
    return np.fromiter((zlib.crc32(word.encode()) for word in words), np.uint32, len(words))


def batches_of_one_length(lengths: np.ndarray) -> Iterator[np.ndarray]:
    """Rows of one length, few enough for their arrays to stay in the processor's cache."""
    order = np.argsort(lengths, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1) if len(order) else ():
        step = max(1, _BATCH_WORDS // int(lengths[rows[0]]))
        yield from (rows[start : start + step] for start in range(0, len(rows), step))
