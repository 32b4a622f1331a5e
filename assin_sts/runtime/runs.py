"""Where results go when no path is given."""

import re
import time
from pathlib import Path


def new_run_path(*parts: str, suffix: str = "") -> Path:
    """A path under runs/ that is not taken."""
    stem = re.sub(r"[^\w+-]+", "-", "-".join([*parts, time.strftime("%Y%m%d-%H%M%S")]))
    path, number = Path("runs", stem + suffix), 1
    while path.exists():
        number += 1
        path = Path("runs", f"{stem}-{number}{suffix}")
    return path
