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

# A child's peak starts at its parent's, so a small process stands between the two. While the
# command has processes of its own, their shares of the memory (PSS) are added up twice a second.
_WATCH = """import psutil, resource, subprocess, sys, threading, time
child, peak = subprocess.Popen(sys.argv[1:], stdout=sys.stderr), 0
def watch():
    global peak
    while time.sleep(0.5) or True:
        try:
            if len(family := psutil.Process().children(recursive=True)) > 1:
                peak = max(peak, sum(one.memory_full_info().pss for one in family))
        except (psutil.Error, AttributeError):
            pass
threading.Thread(target=watch, daemon=True).start()
code, own = child.wait(), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(max(peak, own * (1 if sys.platform == "darwin" else 1024)))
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
            [sys.executable, "-c", _WATCH, *command],
            env=environment,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
        return Cost(
            time.perf_counter() - started,
            int(done.stdout) / 1e6,
        )

    def product(self, *arguments: object, cold: bool = True) -> Cost:
        return self.run("-m", "assin_sts", *arguments, cold=cold)

    def peer(self, name: str, *paths: Path) -> Cost:
        python = self.peer_python if name == "sentence_transformers" else sys.executable
        return self.run(
            Path(__file__).with_name("peers.py"), name, *paths, python=python, cold=False
        )
