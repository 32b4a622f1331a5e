"""Encode and score many texts with a model, in chunks, here or on workers."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from assin_sts.embeddings.words.vectors import unit_rows
from assin_sts.models.coverage import WeightedPair, coverages, weighted_pairs
from assin_sts.models.handle import ModelHandle
from assin_sts.runtime.notices import progress
from assin_sts.runtime.workers import IN_PROCESS, Work, Workers
from assin_sts.text.pairs import Pairs

TextPair = tuple[str, str]
_CACHE_BYTES = 2 << 30  # each text is encoded for the search, and is read again with its candidates


class ScoreAndCoverage(NamedTuple):
    score: float
    coverage: float


def _vectors(handle: ModelHandle, texts: list[str]) -> np.ndarray:
    return unit_rows(handle.model.network.vectors(texts)).astype(np.float32)


def _scores(handle: ModelHandle, pairs: list[TextPair]) -> list[float]:
    return (
        handle.model.score(Pairs.of([a for a, _ in pairs], [b for _, b in pairs])).round(4).tolist()
    )


def _scores_and_coverages(handle: ModelHandle, pairs: list[WeightedPair]) -> list[ScoreAndCoverage]:
    encoder = handle.model.network.token_encoder
    assert encoder
    return list(
        map(
            ScoreAndCoverage,
            _scores(handle, [(pair.left, pair.right) for pair in pairs]),
            coverages(encoder, pairs),
        )
    )


@dataclass(frozen=True)
class BulkScorer:
    handle: ModelHandle
    workers: Workers = IN_PROCESS

    @property
    def uses_coverage(self) -> bool:
        return self.handle.model.graded and self.handle.model.network.token_encoder is not None

    def keeping_texts(self) -> AbstractContextManager[None]:
        """Keep more encoded texts than usual until the block ends."""
        encoder = self.handle.model.network.token_encoder
        return encoder.larger_cache(_CACHE_BYTES) if encoder else nullcontext()

    def vectors(self, texts: list[str]) -> np.ndarray:
        """A unit vector for each text."""
        return np.vstack(self._in_chunks(_vectors, texts, "Reading", " texts"))

    def scores(self, pairs: list[TextPair]) -> list[float]:
        """The scores are rounded as they are written, so that a decision can be checked against the
        output.
        """
        return [
            score
            for scores in self._in_chunks(_scores, pairs, "Scoring", " pairs")
            for score in scores
        ]

    def scores_and_coverages(
        self, pairs: list[TextPair], right_texts: list[str]
    ) -> list[ScoreAndCoverage]:
        """The coverage is 0 for a model that ranks without it."""
        encoder = self.handle.model.network.token_encoder
        if not encoder or not self.uses_coverage:
            return [ScoreAndCoverage(score, 0.0) for score in self.scores(pairs)]
        weighted = weighted_pairs(encoder, pairs, right_texts)
        return [
            one
            for chunk in self._in_chunks(_scores_and_coverages, weighted, "Scoring", " pairs")
            for one in chunk
        ]

    def _in_chunks(self, work: Work, items: list[Any], label: str, unit: str) -> list[Any]:
        size, results = self.handle.model.network.chunk, []
        with progress(None, label, total=len(items), unit=unit) as bar:
            chunks = (items[start : start + size] for start in range(0, len(items), size))
            for result in self.workers.in_order(work, self.handle, chunks):
                results.append(result)
                bar.update(len(result))
        return results
