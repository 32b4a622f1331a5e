"""Work on all the cores of this machine."""

import ctypes
import gc
import os
import pickle
import platform
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import cycle, islice
from typing import IO, Any

from tqdm import TMonitor

from assin_sts.runtime.watching import stop_if_cancelled

_MOST_PROCESSES = 4  # each one ends up with its own copy of the texts that it reads
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # options of mallopt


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
    if cores() == 1 or (isinstance(tasks, Sized) and len(tasks) < 2):
        for task in tasks:
            stop_if_cancelled()
            yield work(task)
        return
    with ThreadPoolExecutor(cores()) as pool:
        futures = (pool.submit(work, task) for task in tasks)
        window = deque(islice(futures, cores()))
        while window:
            stop_if_cancelled()
            window.extend(islice(futures, 1))
            yield window.popleft().result()


def processes() -> int:
    """How many `in_processes` uses.

    Forking is safe only on Linux, with no other thread, and if nothing else waits for the forks.
    """
    threads = [one for one in threading.enumerate() if not isinstance(one, TMonitor)]
    if (
        sys.platform != "linux"
        or len(threads) > 1
        or signal.getsignal(signal.SIGCHLD) != signal.SIG_DFL
    ):
        return 1
    return min(cores(), _MOST_PROCESSES)


def in_processes(work: Callable[[Any], Any], tasks: Sequence[Any]) -> Iterator[Any]:
    """As `map`, in forks of this process. It suits work in Python, which threads cannot share.

    `work` must give no notice, and run no transformer. If a fork fails, its tasks are done here,
    so their errors are raised as usual.
    """
    count = min(processes(), len(tasks))
    if count < 2:
        yield from map(work, tasks)
        return
    _glibc("malloc_trim", 0)  # it keeps freed arrays, which are a fifth of a large match's memory
    with ExitStack() as stack:
        pipes = [_forked(work, tasks[first::count], stack) for first in range(count)]
        for task, pipe in zip(tasks, cycle(pipes)):
            try:
                result = pickle.load(pipe)
            except (EOFError, pickle.UnpicklingError):
                result = work(task)
            yield result


def _forked(work: Callable[[Any], Any], tasks: Sequence[Any], stack: ExitStack) -> IO[bytes]:
    """A pipe with the results. The fork ends with `stack`, or when this process is killed."""
    source, sink = map(open, os.pipe(), ("rb", "wb"))
    stack.enter_context(source)
    with sink, suppress(OSError):  # with too little memory to fork, the pipe stays empty
        if not (child := os.fork()):
            try:
                source.close()
                gc.freeze()  # a collection would write to every object, and so copy it
                os.environ["OMP_NUM_THREADS"] = "1"
                _glibc("mallopt", _TRIM_THRESHOLD, 1 << 30)  # the next task needs the same memory
                _glibc("mallopt", _MMAP_THRESHOLD, 1 << 25)
                for task in tasks:
                    pickle.dump(work(task), sink, protocol=5)
                    sink.flush()
            finally:
                os._exit(0)
        stack.callback(os.waitpid, child, 0)
        stack.callback(os.kill, child, signal.SIGKILL)
    return source


def _glibc(function: str, *arguments: int) -> None:
    if platform.libc_ver()[0] == "glibc":
        getattr(ctypes.CDLL(None), function)(*arguments)
