"""Notices and progress, which go to standard error so that results can be piped."""

import logging
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any
from weakref import WeakSet

from assin_sts.messages import PYTHON, Message, Wording
from assin_sts.runtime.watching import SilentBar, is_watched

log = logging.getLogger("assin_sts")


@dataclass(frozen=True)
class Notice:
    """Something that the user should know about a job that goes on."""

    message: Message
    is_warning: bool = False

    def worded(self, wording: Wording) -> str:
        return wording.say(
            Message("warning", text=self.message) if self.is_warning else self.message
        )

    def __str__(self) -> str:
        return self.worded(PYTHON)


_collectors: ContextVar[tuple[list[Notice], ...]] = ContextVar("collectors", default=())
_muted = ContextVar("muted", default=False)
_bars: WeakSet[Any] = WeakSet()  # a bar that has closed is disabled


def notice(code: str, /, **values: Any) -> None:
    report(Notice(Message(code, **values)))


def warn(code: str, /, **values: Any) -> None:
    report(Notice(Message(code, **values), is_warning=True))


def report(found: Notice) -> None:
    for notices in _collectors.get():
        notices.append(found)
    if not _muted.get():
        log.log(logging.WARNING if found.is_warning else logging.INFO, found)


@contextmanager
def _setting(variable: ContextVar[Any], value: Any) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@contextmanager
def collected() -> Iterator[list[Notice]]:
    """Also put this thread's notices into a list, for a job's result."""
    notices: list[Notice] = []
    with _setting(_collectors, (*_collectors.get(), notices)):
        yield notices


@contextmanager
def held_back() -> Iterator[list[Notice]]:
    """Put this thread's notices into a list, and into no log and no other list."""
    with muted(), _setting(_collectors, ()), collected() as notices:
        yield notices


def muted() -> AbstractContextManager[None]:
    """Keep this thread's notices out of the log. The service puts them in its answer instead."""
    return _setting(_muted, True)


@contextmanager
def quiet() -> Iterator[None]:
    """Log warnings only."""
    level = log.level
    log.setLevel(logging.WARNING)
    try:
        yield
    finally:
        log.setLevel(level)


def count(number: int, noun: str) -> str:
    """`1 pair`, `2,448 pairs`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def progress(items: Iterable[Any] | None, label: str, **options: Any) -> Any:
    """A bar that appears once the work has taken two seconds.

    A log file gets an occasional line instead.

    While one bar is open, the work inside it opens no other.
    """
    from tqdm import tqdm

    if is_watched():
        return SilentBar(items, label, options.get("total"))
    # Many requests' bars would flood the log.
    if threading.current_thread() is not threading.main_thread():
        return tqdm(items, disable=True)
    terminal = sys.stderr.isatty()
    bar = tqdm(
        items,
        desc=label,
        file=sys.stderr,
        delay=2 if terminal else 20,
        mininterval=0.2 if terminal else 20,
        maxinterval=60,
        leave=not terminal,
        disable=not log.isEnabledFor(logging.INFO) or any(not other.disable for other in _bars),
        **options,
    )
    _bars.add(bar)
    return bar
