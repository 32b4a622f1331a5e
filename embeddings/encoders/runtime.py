"""Run a transformer on ONNX Runtime: each core takes its own windows, which is faster than
splitting each product.
"""

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import numpy as np

from assin_sts.embeddings.encoders.bert import Bert
from assin_sts.embeddings.encoders.onnx_graph import Adapter, build_graph
from assin_sts.resources.home import digest, home
from assin_sts.runtime.atomic import staged
from assin_sts.runtime.cores import cores

_BATCH_TOKENS = 384
_INT8_BATCH_TOKENS = 256
_GRAPH_VERSION = 2


class Runtime:
    def __init__(self, bert: Bert, adapter: Adapter, int8: bool) -> None:
        self.bert, self.int8 = bert, int8
        self._session = (
            _kept_session(bert, adapter)
            if int8
            else _session(build_graph(bert, adapter, int8=False))
        )

    def states(self, windows: list[list[int]]) -> list[np.ndarray]:
        """For each window, its token vectors at each tap."""
        batches = list(_batches([len(window) for window in windows], self.int8))
        with ThreadPoolExecutor(cores()) as pool:
            try:
                done = list(pool.map(self.run, ([windows[i] for i in batch] for batch in batches)))
            finally:
                pool.shutdown(cancel_futures=True)  # or Ctrl-C would wait for them all
        states = {
            i: state
            for batch, own in zip(batches, done, strict=True)
            for i, state in zip(batch, own, strict=True)
        }
        return [states[i] for i in range(len(windows))]

    def run(self, windows: Sequence[Sequence[int]]) -> list[np.ndarray]:
        """As `states`, for one batch on one core."""
        packed, mask = self.bert.embed(windows)
        lengths = mask.sum(axis=1, dtype=np.int32)
        x = np.zeros((*mask.shape, self.bert.width), dtype=np.float32)
        x[mask] = packed
        taps = self._session.run(None, {"x": x} if self.int8 else {"x": x, "lengths": lengths})
        return [np.stack([tap[row, :length] for tap in taps]) for row, length in enumerate(lengths)]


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


def _session(graph: bytes) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 3, 1
    # It is fused already.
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
