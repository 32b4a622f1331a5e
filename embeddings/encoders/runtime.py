"""Run a transformer on ONNX Runtime: each core takes its own windows, which is faster than
splitting each product.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from assin_sts.embeddings.encoders.bert import Bert
from assin_sts.embeddings.encoders.exported import graph_and_weights
from assin_sts.embeddings.encoders.onnx_graph import build_graph
from assin_sts.embeddings.encoders.transformer import Adapter, Transformer
from assin_sts.resources.home import digest, home
from assin_sts.runtime.atomic import staged
from assin_sts.runtime.cores import cores

_BATCH_TOKENS = 384
_INT8_BATCH_TOKENS = 256
_GRAPH_VERSION = 2


class BertRuntime:
    def __init__(self, bert: Bert, adapter: Adapter, int8: bool) -> None:
        self._bert, self._int8 = bert, int8
        self._session = (
            _kept_session(bert, adapter)
            if int8
            else _session(build_graph(bert, adapter, int8=False))
        )

    def states(self, windows: Sequence[Sequence[int]]) -> list[np.ndarray]:
        """For each window of one batch, its token vectors at each tap."""
        x, mask = self._bert.embed(windows)
        lengths = mask.sum(axis=1, dtype=np.int32)
        taps = self._session.run(None, {"x": x} if self._int8 else {"x": x, "lengths": lengths})
        return _by_window(taps, windows)


class ExportedRuntime:
    def __init__(self, transformer: Transformer, adapter: Adapter, int8: bool) -> None:
        self._transformer = transformer
        self._session = _session(*graph_and_weights(transformer, adapter, int8))

    def outputs(
        self, words: np.ndarray, mask: np.ndarray, segments: np.ndarray
    ) -> list[np.ndarray]:
        """The token vectors of each tap, and then the logits."""
        given = {
            "words": words,
            "mask": mask.astype(np.int64),
            "segments": segments.astype(np.int64),
        }
        return list(self._session.run(None, given))

    def states(self, windows: Sequence[Sequence[int]]) -> list[np.ndarray]:
        words, mask = self._transformer.padded(windows)
        return _by_window(self.outputs(words, mask, np.zeros_like(mask))[:-1], windows)


def open_runtime(
    transformer: Transformer, adapter: Adapter, int8: bool
) -> BertRuntime | ExportedRuntime:
    if isinstance(transformer, Bert):
        return BertRuntime(transformer, adapter, int8)
    return ExportedRuntime(transformer, adapter, int8)


def _by_window(taps: list[np.ndarray], windows: Sequence[Sized]) -> list[np.ndarray]:
    return [np.stack([tap[row, : len(own)] for tap in taps]) for row, own in enumerate(windows)]


def in_batches(
    run: Callable[[list[Any]], Iterable[Any]], windows: Sequence[Sized], int8: bool
) -> list[Any]:
    """`run` takes some of the windows, and gives a result for each."""
    batches = list(_batches([len(window) for window in windows], int8))
    results = [None] * len(windows)
    with ThreadPoolExecutor(cores()) as pool:
        try:
            done = pool.map(run, ([windows[i] for i in batch] for batch in batches))
            for place, result in zip(chain(*batches), chain.from_iterable(done), strict=True):
                results[place] = result
        finally:
            pool.shutdown(cancel_futures=True)  # or Ctrl-C would wait for them all
    return results


def _batches(lengths: list[int], int8: bool) -> Iterator[list[int]]:
    """Windows of similar length go together, so that they need little padding; in int8, none is."""
    batch: list[int] = []
    most = _INT8_BATCH_TOKENS if int8 else _BATCH_TOKENS
    for i in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (
            (len(batch) + 1) * lengths[i] > most or (int8 and lengths[i] != lengths[batch[0]])
        ):
            yield batch
            batch = []
        batch.append(i)
    if batch:
        yield batch


def _session(graph: bytes, weights: dict[str, np.ndarray] | None = None) -> Any:
    """A graph that has its own weights is fused already."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 3, 1
    if weights:
        values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, weights.values()))
        options.add_external_initializers(list(weights), values)
    else:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _kept_session(bert: Bert, adapter: Adapter) -> Any:
    """Quantising takes longer than scoring a pair, so the graph is kept in the cache."""
    tuning = hashlib.sha256(
        b"".join(adapter[name].tobytes() for name in sorted(adapter))
    ).hexdigest()
    path = (
        home() / "graphs" / f"{digest(_GRAPH_VERSION, bert.files.describe()['files'], tuning)}.onnx"
    )
    with suppress(Exception):  # missing or damaged; the library's errors have no narrower base
        return _session(path.read_bytes())
    graph = build_graph(bert, adapter, int8=True)
    with suppress(OSError), staged(path) as draft:  # a read-only cache only costs time
        draft.write_bytes(graph)
    return _session(graph)
