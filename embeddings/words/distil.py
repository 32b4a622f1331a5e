"""Static word vectors distilled from a sentence encoder: each frequent word, encoded by itself."""

import numpy as np

from assin_sts.embeddings.encoders.sentence_encoder import SentenceEncoder
from assin_sts.embeddings.words.vectors import WordVectors, unit_rows
from assin_sts.resources.home import digest, home, locked
from assin_sts.runtime.atomic import staged
from assin_sts.runtime.notices import notice
from assin_sts.text.normalisation import common_words

WORDS = 50_000
DIMENSIONS = 192
_MARKS = [*".,;:!?()-", "``", "''"]


def distilled(encoder: SentenceEncoder, name: str) -> WordVectors:
    pooling, files = encoder.transformer.pooling, encoder.transformer.files.describe()["files"]
    # The same files may be pooled in two ways.
    steps = [] if pooling.modes == ["mean"] else [pooling.modes]
    folder = home() / "vectors" / digest("distilled", 1, WORDS, DIMENSIONS, files, *steps)
    with locked(folder):
        if not folder.exists():
            notice("distilling", words=WORDS)
            words = [*_MARKS, *common_words(WORDS)]
            vectors = unit_rows(SentenceEncoder(encoder.transformer).vectors(words)).astype(float)
            vectors -= vectors.mean(axis=0)
            variances, axes = np.linalg.eigh(vectors.T @ vectors / len(words))
            # Partial whitening. Without it, the few largest axes would decide every cosine.
            projection = (axes / np.maximum(variances, 1e-6 * variances[-1]) ** 0.25)[:, ::-1][
                :, :DIMENSIONS
            ]
            with staged(folder) as draft:
                WordVectors.of(name, words, unit_rows(vectors @ projection)).save(draft)
    return WordVectors.load(folder, name)
