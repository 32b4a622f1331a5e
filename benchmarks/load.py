"""Many clients at once against `assin-sts serve`.

Usage: python -m benchmarks.load [CLIENTS [SECONDS]]
"""

import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import requests

from benchmarks.texts import distinct_pairs, write

COMMAND = [sys.executable, "-m", "assin_sts"]


@contextmanager
def service(*options: str) -> Iterator[str]:
    """A running `serve`, and its address."""
    with subprocess.Popen(
        [*COMMAND, "serve", *options, "--port", "0"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            yield next(
                found[1]
                for line in server.stderr or ()
                if (found := re.match(r"Serving on (\S+)", line))
            )
        finally:
            server.terminate()


def main(clients: int = 50, seconds: int = 60) -> None:
    pairs, numbers = distinct_pairs(400 * seconds), count()
    answers: dict[int, tuple[float, float]] = {}

    def client(address: str, end: float) -> int:
        errors = 0
        with requests.Session() as session:
            session.trust_env = False
            while (started := time.monotonic()) < end and (row := next(numbers)) < len(pairs):
                try:
                    body = dict(zip(("text_a", "text_b"), pairs[row], strict=True))
                    score = session.post(f"{address}/score", json=body, timeout=30).json()["score"]
                    answers[row] = score, time.monotonic() - started
                except (requests.RequestException, KeyError):
                    errors += 1
        return errors

    with service() as address, ThreadPoolExecutor(clients) as pool:
        errors = sum(pool.map(client, [address] * clients, [time.monotonic() + seconds] * clients))
    with TemporaryDirectory() as folder:
        path = write(
            Path(folder, "pairs.csv"), ["text_a", "text_b"], [pairs[row] for row in answers]
        )
        expected = json.loads(
            subprocess.check_output([*COMMAND, "score", "--pairs", path, "--json"])
        )
    scores, waits = np.array(list(answers.values())).T
    print(f"{clients} clients, {seconds} s: {len(answers):,} answers, {errors} errors")
    print(f"Median wait: {np.median(waits):.2f} s")
    print(
        "Largest difference from the command line: "
        f"{abs(scores - [row['score'] for row in expected]).max():g}"
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
