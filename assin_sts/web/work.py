"""Run a job on a thread, for as long as someone wants its result."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool

from assin_sts.runtime.notices import muted
from assin_sts.runtime.watching import Cancelled, Watch, watched

Result = TypeVar("Result")
_POLL = 0.1  # seconds


async def while_wanted(
    request: Request, work: Callable[[], Result], watch: Watch | None = None
) -> Result:
    """The work stops at its next step if the client leaves, or if the service is told to stop."""
    watch = watch or Watch()

    def run() -> Result:
        with muted(), watched(watch):
            return work()

    task = asyncio.ensure_future(run_in_threadpool(run))
    try:
        while not (await asyncio.wait([task], timeout=_POLL))[0]:
            watch.cancelled |= await request.is_disconnected() or request.app.state.is_stopping()
        return task.result()
    except Cancelled:
        raise HTTPException(503, "The work was stopped. Send the request again.") from None
    finally:
        watch.cancelled = True
