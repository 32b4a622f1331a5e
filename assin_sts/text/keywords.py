"""Search by exact words, with BM25."""

import logging
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from assin_sts.text.normalisation import fold, lemmatise, respell
from assin_sts.text.plain import PLAIN_STOP_WORDS

_CHUNKS = re.compile(r"\w+(?:[-./,]\w+)*")
_RUNS = re.compile(r"\d+|[^\W\d_]+")
_STEM = 6  # letters of the lemma, which also join `investigar` to `investigação`


@lru_cache(maxsize=1 << 18)
def _terms(chunk: str) -> tuple[str, ...]:
    runs = _RUNS.findall(chunk)
    stems = [
        run if run.isdigit() else fold(lemmatise(respell(run)))[:_STEM]
        for run in runs
        if run not in PLAIN_STOP_WORDS
    ]
    is_code = len(runs) > 1 and any(map(str.isdigit, runs))
    return *stems, *["".join(runs)] * is_code


def terms_of(text: str) -> list[str]:
    """`Filtros PX-4471` has the terms `filtro`, `px`, `4471` and `px4471`."""
    return [term for chunk in _CHUNKS.findall(fold(text)) for term in _terms(chunk)]


class Found(NamedTuple):
    """A value for each text, as a share of the query's total inverse document frequency."""

    bm25: np.ndarray
    words: np.ndarray  # of the terms that the text has, whatever its length
    codes: np.ndarray  # the same, for the terms that have a digit


class Keywords:
    def __init__(self, texts: Sequence[str]) -> None:
        import bm25s

        logging.getLogger("bm25s").setLevel(logging.WARNING)  # it sets itself to DEBUG
        self._index: Any = bm25s.BM25(method="lucene")
        # The library needs a term in the corpus, and no text has a space as a term.
        self._index.index([terms_of(text) or [" "] for text in texts], show_progress=False)
        self._size = len(texts)

    def find(self, query: str) -> Found:
        found = Found(*np.zeros((3, self._size), dtype=np.float32))
        total = codes = 1e-9
        for term in dict.fromkeys(terms_of(query)):
            scores = self._index.get_scores([term])
            has = scores > 0
            idf = np.log1p((self._size - has.sum() + 0.5) / (has.sum() + 0.5))
            found.bm25[:] += scores
            found.words[has] += idf
            total += idf
            if not term.isalpha():
                found.codes[has] += idf
                codes += idf
        return Found(found.bm25 / total, found.words / total, found.codes / codes)
