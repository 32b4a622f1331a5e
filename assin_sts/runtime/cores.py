"""Work on all the cores of this machine."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

from assin_sts.runtime.watching import stop_if_cancelled


def cores() -> int:
    """The cores that this process may use, or fewer if OMP_NUM_THREADS says so, as on a Dask
    worker.
    """
    allowed = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(allowed, int(limit))) if limit.isdecimal() else allowed


def in_threads(work: Callable[[Any], Any], tasks: Iterable[Any]) -> Iterator[Any]:
    """Give the results in order.

    It suits work in NumPy, which lets other threads run. Few tasks are started ahead.
    """
    if isinstance(tasks, Sized) and len(tasks) < 2:
        stop_if_cancelled()
        yield from map(work, tasks)
        return
    with ThreadPoolExecutor(cores()) as pool:
        futures = (pool.submit(work, task) for task in tasks)
        window = deque(islice(futures, cores()))
        while window:
            stop_if_cancelled()
            window.extend(islice(futures, 1))
            yield window.popleft().result()
