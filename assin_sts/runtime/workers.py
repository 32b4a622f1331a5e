"""Run tasks in this process, or through Dask: on local processes, or on a cluster."""

import logging
import os
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import cycle, islice
from threading import Lock
from typing import Any, cast

from assin_sts import __version__
from assin_sts.errors import AssinError
from assin_sts.runtime.notices import notice

LOCAL = "local"
_TIMEOUT = 10  # seconds to wait for a scheduler, and for its first worker
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "TF_NUM_INTRAOP_THREADS"], "1"
)
# By default, Dask's workers give freed memory back to the system at once. That doubles the time of
# work in NumPy.
_KEEPS_FREED_MEMORY = {"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None}
# On a worker with several threads, since a task's caches and log level are global.
_ONE_AT_A_TIME = Lock()
Work = Callable[[Any, Any], Any]  # from what all tasks share, and one task


class Workers:
    """Runs tasks in this process."""

    size = 1

    def in_order(self, work: Work, shared: Any, tasks: Iterable[Any]) -> Iterator[Any]:
        """Give the results in order.

        Tasks are read only as results are used, so a stream is never held whole.
        """
        return (work(shared, task) for task in tasks)

    def as_done(self, work: Work, shared: Any, tasks: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
        return ((task, work(shared, task)) for task in tasks)


IN_PROCESS = Workers()


class _Dask(Workers):
    def __init__(self, client: Any) -> None:
        self._client, self.size = client, len(client.nthreads())

    def _submitter(self, work: Work, shared: Any) -> Callable[..., Any]:
        """All goes as bytes, because a worker ends if Dask itself cannot unpickle a task."""
        from cloudpickle import dumps

        submit = partial(self._client.submit, pure=False)
        # Sent as a task, not scattered: the scheduler keeps it, so it outlives any worker.
        held = submit(_Shared, __version__, dumps((work, shared)))
        return lambda task, **where: submit(_Shared.run, held, dumps(task), **where)

    def in_order(self, work: Work, shared: Any, tasks: Iterable[Any]) -> Iterator[Any]:
        # The workers take turns. Left to itself, Dask gives a few long tasks all to the worker that
        # holds `shared`.
        submit, turns = self._submitter(work, shared), zip(tasks, cycle(self._client.nthreads()))
        futures = (
            submit(task, workers=[worker], allow_other_workers=True) for task, worker in turns
        )
        window = deque(islice(futures, 2 * self.size))
        while window:
            window.extend(islice(futures, 1))
            yield _result(window.popleft())

    def as_done(self, work: Work, shared: Any, tasks: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
        from distributed import as_completed

        submit, waiting = self._submitter(work, shared), iter(tasks)
        running = {submit(task): task for task in islice(waiting, self.size)}
        finished = as_completed(running, loop=self._client.loop)
        for future in finished:
            for task in islice(waiting, 1):
                running[following := submit(task)] = task
                finished.add(following)
            yield running.pop(future), _result(future)


@dataclass
class _Shared:
    version: str
    pickled: bytes

    @cached_property
    def _opened(self) -> tuple[Work, Any]:
        return cast(tuple[Work, Any], pickle.loads(self.pickled))

    def __reduce__(self) -> tuple[Any, ...]:
        return _Shared, (self.version, self.pickled)

    def run(self, task: bytes) -> Any:
        if self.version != __version__:
            raise AssinError("worker_version", ours=__version__, theirs=self.version)
        with _ONE_AT_A_TIME:
            work, shared = self._opened
            return work(shared, pickle.loads(task))


def _result(future: Any) -> Any:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker

    try:
        return future.result()
    except (KilledWorker, CancelledError):
        raise AssinError("cluster_lost_work") from None


@contextmanager
def open_workers(scheduler: str | None) -> Iterator[Workers]:
    """`scheduler` is None, `local` for a process on each core, `local:N`, or a Dask scheduler's
    address.
    """
    if scheduler is None:
        yield IN_PROCESS
        return
    try:
        import distributed
    except ImportError:
        raise AssinError("dask_missing") from None
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "Sending large graph|Port 8787")
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        kind, _, size = scheduler.partition(":")
        target = (
            stack.enter_context(_local(int(size or 0)))
            if kind == LOCAL and (size or "1").isdigit()
            else scheduler
        )
        try:
            client = stack.enter_context(
                distributed.Client(target, timeout=_TIMEOUT, set_as_default=False)
            )
            client.wait_for_workers(1, timeout=_TIMEOUT)
        except (OSError, ValueError, TimeoutError):
            raise AssinError("no_scheduler", scheduler=scheduler) from None
        workers = _Dask(client)
        notice("running_on_workers", workers=workers.size)
        yield workers


@contextmanager
def unchanged_environment() -> Iterator[None]:
    """Dask sets its workers' limits on threads in the process that starts them, which would then
    use one core.
    """
    before = {name: os.environ.get(name) for name in (*_ONE_THREAD, "MKL_NUM_THREADS")}
    try:
        yield
    finally:
        for name, value in before.items():
            os.environ.pop(name, None) if value is None else os.environ.update({name: value})


def _local(size: int) -> Any:
    import dask
    from dask.system import CPU_COUNT
    from distributed import LocalCluster

    with unchanged_environment(), dask.config.set(_KEEPS_FREED_MEMORY):
        return LocalCluster(
            n_workers=size or CPU_COUNT,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            memory_limit=0,
            silence_logs=logging.CRITICAL,
            env=_ONE_THREAD,
        )
