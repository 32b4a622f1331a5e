"""How many threads to start."""

import os


def cores() -> int:
    """The cores that this process may use, or fewer if OMP_NUM_THREADS says so, as on a Dask worker."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(allowed, int(limit))) if limit.isdecimal() else allowed
