"""Let another thread follow a job's progress, and stop it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Self


class Cancelled(Exception):
    pass


@dataclass
class Watch:
    cancelled: bool = False
    step: str = ""  # the label of the progress bar that is open
    share: float | None = None  # of that step that is done


_watch: ContextVar[Watch | None] = ContextVar("watch", default=None)


@contextmanager
def watched(watch: Watch) -> Iterator[None]:
    token = _watch.set(watch)
    try:
        yield
    finally:
        _watch.reset(token)


def stop_if_cancelled() -> None:
    if (watch := _watch.get()) and watch.cancelled:
        raise Cancelled


class SilentBar:
    """A progress bar that prints nothing. It reports to this thread's watch, if there is one."""

    def __init__(self, items: Iterable[Any] | None, label: str, total: int | None) -> None:
        self._items, self._label, self._done = items, label, 0
        self._total = len(items) if total is None and isinstance(items, list | range) else total
        self.update(0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def __iter__(self) -> Iterator[Any]:
        for item in () if self._items is None else self._items:
            yield item
            self.update()

    def update(self, done: int = 1) -> None:
        stop_if_cancelled()
        self._done += done
        if watch := _watch.get():
            # Other work follows a step that is done, and a step may report only its end. So a
            # full bar and an empty one would both mislead.
            watch.step, watch.share = (
                self._label,
                self._done / self._total if self._total and 0 < self._done < self._total else None,
            )


def is_watched() -> bool:
    return _watch.get() is not None
