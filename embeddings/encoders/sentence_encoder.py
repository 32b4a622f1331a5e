"""A contextual sentence encoder that runs without TensorFlow or PyTorch."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from threading import Lock
from typing import NamedTuple

import numpy as np

from assin_sts.embeddings.encoders.bert import migrated
from assin_sts.embeddings.encoders.runtime import (
    BertRuntime,
    ExportedRuntime,
    in_batches,
    open_runtime,
)
from assin_sts.embeddings.encoders.transformer import Adapter, Tokens, Transformer
from assin_sts.embeddings.words.vectors import unit_rows
from assin_sts.resources.home import digest
from assin_sts.runtime.notices import progress
from assin_sts.text.normalisation import respell
from assin_sts.text.pairs import Pairs

SIMILARITIES = 7  # the cosine, then the lower and the higher coverage at each of three layers
_CHUNK = 1024  # texts
_PAIRS = 128  # compared at a time; their token vectors take about 40 MB
# Of token vectors, which are kept for texts that come again. The shipped models run in int8, and
# keep fewer.
_CACHE_BYTES, _INT8_CACHE_BYTES = 600 << 20, 48 << 20


class Encoded(NamedTuple):
    vector: np.ndarray  # pooled, as sentence-transformers gives it
    tokens: np.ndarray  # (taps, tokens, width), of unit length
    weights: np.ndarray  # (taps, tokens), adding up to 1 for each tap


class SentenceEncoder:
    """`tuning` holds a low-rank adapter, and `gates`, which weigh tokens. Untuned, it is empty."""

    def __init__(
        self,
        transformer: Transformer,
        ignore_case: bool = False,
        tuning: Adapter | None = None,
        int8: bool = False,
    ) -> None:
        self.transformer, self.ignore_case, self.int8 = transformer, ignore_case, int8
        self.tuning = migrated(tuning or {})
        self._gates = self.tuning.get("gates", np.zeros((3, transformer.width))).astype(np.float32)
        self._capacities = [_INT8_CACHE_BYTES if int8 else _CACHE_BYTES]  # the largest applies
        self._memory: OrderedDict[str, Encoded] = OrderedDict()
        self._bytes, self._lock = 0, Lock()

    def tuned(self, tuning: Adapter) -> "SentenceEncoder":
        return (
            SentenceEncoder(self.transformer, self.ignore_case, tuning, self.int8)
            if tuning
            else self
        )

    @cached_property
    def _runtime(self) -> BertRuntime | ExportedRuntime:
        return open_runtime(self.transformer, self.tuning, self.int8)

    def _states(self, windows: list[list[int]]) -> list[np.ndarray]:
        return in_batches(self._runtime.states, windows, self.int8) if windows else []

    @property
    def checksum(self) -> str:
        return digest(self.transformer.files.describe()["files"], self.ignore_case)

    def spelled(self, text: str) -> str:
        return (
            respell(text)
            if self.ignore_case
            else text.lower()
            if self.transformer.pooling.lower_case
            else text
        )

    def tokenise(self, texts: Sequence[str]) -> list[Tokens]:
        return self.transformer.tokenise([self.spelled(text) for text in texts])

    def long(self, texts: Sequence[str]) -> np.ndarray:
        # A text with fewer characters than this cannot be long.
        rows = [row for row, text in enumerate(texts) if 2 * len(text) > self.transformer.limit - 2]
        long = np.zeros(len(texts), dtype=bool)
        for start in range(0, len(rows), _CHUNK):
            chunk = rows[start : start + _CHUNK]
            long[chunk] = [
                len(tokens.windows) > 1 for tokens in self.tokenise([texts[row] for row in chunk])
            ]
        return long

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        order = np.argsort([len(text) for text in texts], kind="stable")
        vectors = np.zeros((len(texts), self.transformer.pooling.width), dtype=np.float32)
        for start in progress(range(0, len(texts), _CHUNK), "Encoding", unit=" chunks"):
            rows = order[start : start + _CHUNK]
            vectors[rows] = [
                encoded.vector for encoded in self.encode([texts[row] for row in rows])
            ]
        return vectors

    @property
    def _step(self) -> int:
        return _PAIRS if self.int8 else _CHUNK

    def similarities(self, pairs: Pairs, directed: bool = False) -> np.ndarray:
        rows = []
        for start in progress(range(0, len(pairs), self._step), "Encoding", unit=" chunks"):
            chunk = pairs.take(slice(start, start + self._step))
            encoded = self.encode(chunk.texts)
            rows += [compare(encoded[i], encoded[j], directed) for i, j in chunk.indices()]
        return np.array(rows).reshape(len(pairs), SIMILARITIES)

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        spelled = [self.spelled(text) for text in texts]
        found = {text: self._memory.get(text) for text in spelled}
        new = [text for text, encoded in found.items() if encoded is None]
        known = {text: e for text, e in found.items() if e is not None} | dict(
            zip(new, self._run(new), strict=True)
        )
        with self._lock:
            for text, encoded in known.items():
                self._bytes += 0 if self._memory.pop(text, None) else encoded.tokens.nbytes
                self._memory[text] = encoded
            self._trim_cache()
        return [known[text] for text in spelled]

    def _trim_cache(self) -> None:
        while self._bytes > max(self._capacities):
            self._bytes -= self._memory.popitem(last=False)[1].tokens.nbytes

    @contextmanager
    def larger_cache(self, capacity: int) -> Iterator[None]:
        """Keep up to `capacity` bytes until the block ends, for work that reads every
        text twice.
        """
        with self._lock:
            self._capacities.append(capacity)
        try:
            yield
        finally:
            with self._lock:
                self._capacities.remove(capacity)
                self._trim_cache()

    def _run(self, texts: list[str]) -> Iterator[Encoded]:
        tokens = self.transformer.tokenise(texts)
        states = iter(self._states([window for text in tokens for window in text.windows]))
        for text in tokens:
            yield self._pooled(np.concatenate([next(states) for _ in text.windows], axis=1))

    def _pooled(self, state: np.ndarray) -> Encoded:
        weights = 1 / (1 + np.exp(-np.einsum("ltw,lw->lt", state, self._gates).clip(-30, 30)))
        vector = self.transformer.pooling.vector(state[-1], self.transformer.unpooled_tokens)
        return Encoded(vector, unit_rows(state), weights / weights.sum(axis=1, keepdims=True))


def compare(a: Encoded, b: Encoded, directed: bool = False) -> np.ndarray:
    """A text's coverage is the weighted mean, over its tokens, of the best cosine in the other
    text.

    The lower coverage comes first or, if `directed`, that of `a`.
    """
    cosines = a.tokens @ b.tokens.transpose(0, 2, 1)
    coverages = [
        (cosines.max(axis=2) * a.weights).sum(axis=1),
        (cosines.max(axis=1) * b.weights).sum(axis=1),
    ]
    return np.append(
        unit_rows(a.vector) @ unit_rows(b.vector),
        np.transpose(coverages if directed else np.sort(coverages, axis=0)),
    )
