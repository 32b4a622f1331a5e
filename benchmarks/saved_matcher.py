"""A saved matcher against 100,000 rows: its load, and one row's answer in Python and over HTTP,
beside TF-IDF.

Usage: python -m benchmarks.saved_matcher [RIGHT_ROWS]
"""

import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import requests
from sklearn.feature_extraction.text import TfidfVectorizer

import assin_sts
from benchmarks.load import service
from benchmarks.texts import two_tables


def milliseconds(answer: Callable[[str], object], texts: Sequence[str]) -> str:
    times = []
    for text in texts:
        started = time.perf_counter()
        answer(text)
        times.append(1000 * (time.perf_counter() - started))
    return f"median {median(times):.1f} ms, first {times[0]:.0f} ms"


def main(size: int = 100_000) -> None:
    lefts, rights, _ = two_tables(size)
    fitted, asked = lefts[:2000], lefts[-200:]
    tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=np.float32)
    postings = tfidf.fit_transform(rights).T.tocsr()
    print(
        "TF-IDF, one row:",
        milliseconds(lambda text: (tfidf.transform([text]) @ postings).argmax(), asked),
    )
    with TemporaryDirectory() as parent:
        assin_sts.Matcher(rights).fit(fitted).save(folder := Path(parent, "matcher"))
        started = time.perf_counter()
        matcher = assin_sts.Matcher.load(folder)
        print(f"Matcher, load: {time.perf_counter() - started:.2f} s")
        print("Matcher, one row:", milliseconds(lambda text: matcher.match([text]), asked))
        with (
            service("--model", "fast", "--matcher", str(folder)) as address,
            requests.Session() as session,
        ):
            session.trust_env = False

            def over_http(text: str) -> None:
                session.post(
                    f"{address}/match", json={"left": [text]}, timeout=30
                ).raise_for_status()

            print("Matcher, one row over HTTP:", milliseconds(over_http, asked))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
