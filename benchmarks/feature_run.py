"""Time the five groups on some pairs, once they are fitted.

Usage: python -m benchmarks.feature_run WHO PAIRS OUT
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from assin_sts.corpora.datasets import load_dataset
from assin_sts.embeddings.sources import open_provider
from assin_sts.features.feature_set import FeatureSet
from assin_sts.features.registry import PAPER
from assin_sts.text.pairs import Pairs
from benchmarks.plain_features import PlainFeatures, tokens
from benchmarks.texts import read

_WARM_UP = ("O cão corre", "Um gato dorme")  # loads each side's word lists


def main(who: str, path: str, out: str) -> None:
    texts, rows = load_dataset("assin1-br").splits["train"].texts, read(Path(path))
    provider, couples = (
        open_provider(None, texts=texts),
        [(row["text_a"], row["text_b"]) for row in rows],
    )
    words = sorted({word for text in texts for word in tokens(text)})
    vectors = dict(zip(words, provider.vectors.lookup(words)[0], strict=True))
    with TemporaryDirectory() as folder:
        if who == "plain":
            plain = PlainFeatures(texts, vectors, Path(folder))
            plain.row(*_WARM_UP)
            started = time.perf_counter()
            values = np.array([plain.row(*couple) for couple in couples])
        else:
            features = FeatureSet(PAPER, provider)
            for group in features.groups:
                group.fit(texts)
            features.transform(Pairs.of(_WARM_UP[:1], _WARM_UP[1:]))
            started = time.perf_counter()
            values = features.transform(Pairs.of([a for a, _ in couples], [b for _, b in couples]))
        np.savez(out, values=values, seconds=time.perf_counter() - started)


if __name__ == "__main__":
    main(*sys.argv[1:])
