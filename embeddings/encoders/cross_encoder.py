"""A cross-encoder: it reads both texts as one input, so each word's vector knows the other text."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from assin_sts.embeddings.encoders.runtime import ExportedRuntime, in_batches
from assin_sts.embeddings.encoders.sentence_encoder import SentenceEncoder
from assin_sts.embeddings.encoders.transformer import Adapter
from assin_sts.runtime.notices import progress
from assin_sts.text.pairs import Pairs

_CHUNK = 1024


class CrossEncoder:
    """`tuning` holds a low-rank adapter, and the `readout`: a linear layer on a pair's summary."""

    def __init__(self, base: SentenceEncoder, tuning: Adapter) -> None:
        self._base, self.transformer, self._tuning = base, base.transformer, tuning

    @cached_property
    def _runtime(self) -> ExportedRuntime:
        return ExportedRuntime(self.transformer, self._tuning, self._base.int8)

    def windows(self, pairs: Pairs) -> list[list[np.ndarray]]:
        """For each pair, its inputs. Each has a row for each token: its number, and its segment.

        A pair that is too long for one input is cut into equal shares of both texts.
        """
        template = self.transformer.tokeniser.pair_template
        room = self.transformer.limit - len(template)
        texts = [
            np.array([number for window in tokens.windows for number in window[1:-1]], dtype=int)
            for tokens in self._base.tokenise(pairs.texts)
        ]

        def joined(*parts: np.ndarray) -> np.ndarray:
            return np.array(
                [
                    (number, slot.segment)
                    for slot in template
                    for number in ([slot.mark] if slot.text is None else parts[slot.text])
                ]
            )

        def cut(a: np.ndarray, b: np.ndarray) -> list[np.ndarray]:
            shares = max(1, math.ceil((len(a) + len(b)) / room))
            return list(map(joined, np.array_split(a, shares), np.array_split(b, shares)))

        return [cut(texts[i], texts[j]) for i, j in pairs.indices()]

    def inputs(self, windows: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The word vectors, the mask and the segments of one batch."""
        words, mask = self.transformer.padded([window[:, 0] for window in windows])
        segments = np.zeros(mask.shape, dtype=np.int64)
        segments[mask] = np.concatenate(windows)[:, 1]
        return words, mask, segments

    def summaries(self, pairs: Pairs) -> np.ndarray:
        """A row for each pair, in the order of texts that it has: see `summary_parts`."""
        runtime, windows = self._runtime, self.windows(pairs)

        def run(batch: list[np.ndarray]) -> np.ndarray:
            words, mask, segments = self.inputs(batch)
            *_, top, logits = runtime.outputs(words, mask, segments)
            return np.hstack(summary_parts(top, mask.astype(np.float32), logits))

        rows = iter(in_batches(run, [one for own in windows for one in own], self._base.int8))
        return np.array([np.mean([next(rows) for _ in own], axis=0) for own in windows])

    def signals(self, pairs: Pairs, directed: bool) -> np.ndarray:
        """The readout's values or, before any training, the summaries.

        Unless `directed`, they are the mean over both orders of the texts.
        """
        parts = []
        for start in progress(range(0, len(pairs), _CHUNK), "Reading pairs", unit=" chunks"):
            chunk = pairs.take(slice(start, start + _CHUNK))
            orders = [chunk] if directed else [chunk, replace(chunk, a=chunk.b, b=chunk.a)]
            values = np.mean(list(map(self.summaries, orders)), axis=0)
            if "readout/kernel" in self._tuning:
                values = values @ self._tuning["readout/kernel"] + self._tuning["readout/bias"]
            parts.append(values)
        return np.vstack(parts)


def summary_parts(top: Any, mask: Any, logits: Any) -> list[Any]:
    """The first token's vector, the mean of all tokens, and the logits of the checkpoint's own
    classifier. It takes the arrays of NumPy or of PyTorch.
    """
    return [top[:, 0], (top * mask[..., None]).sum(1) / mask.sum(1)[:, None], logits]
