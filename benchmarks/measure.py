"""Run a command in a process of its own, and take its time and its peak memory."""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from assin_sts.resources.home import home

# A child's peak starts at its parent's, so a small process stands between the two.
_WATCH = """import resource, subprocess, sys
code = subprocess.call(sys.argv[1:], stdout=sys.stderr)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(code)"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Bench:
    folder: Path
    peer_python: str
    share: float  # of the full sizes

    def size(self, full: int) -> int:
        return max(20, round(full * self.share))

    def run(self, *arguments: object, python: str = sys.executable, cold: bool = True) -> Cost:
        """With `cold`, the product's cache starts empty, and only its downloads are at hand."""
        if cold:
            shutil.rmtree(self.folder / "home", ignore_errors=True)
        data = os.pathsep.join([os.environ.get("ASSIN_STS_DATA", ""), str(home() / "downloads")])
        environment = os.environ | {
            "ASSIN_STS_HOME": str(self.folder / "home"),
            "ASSIN_STS_DATA": data,
        }
        command, started = [python, *map(str, arguments)], time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-S", "-c", _WATCH, *command],
            env=environment,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
        return Cost(
            time.perf_counter() - started,
            int(done.stdout) / (1e6 if sys.platform == "darwin" else 1e6 / 1024),
        )

    def product(self, *arguments: object, cold: bool = True) -> Cost:
        return self.run("-m", "assin_sts", *arguments, cold=cold)

    def peer(self, name: str, *paths: Path) -> Cost:
        python = self.peer_python if name == "sentence_transformers" else sys.executable
        return self.run(
            Path(__file__).with_name("peers.py"), name, *paths, python=python, cold=False
        )
