"""What a user would get with no training: character TF-IDF, and the untuned encoder's cosine."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from assin_sts.corpora.datasets import Dataset
from assin_sts.embeddings.sources import open_provider
from assin_sts.embeddings.words.vectors import unit_rows
from assin_sts.text.pairs import Pairs


class Baseline(NamedTuple):
    # Cosines, which are not on the scale of the labels.
    scores: Callable[[Pairs, Dataset], np.ndarray]
    task: str = "similarity"


def _character_tfidf(pairs: Pairs, dataset: Dataset) -> np.ndarray:
    from sklearn.feature_extraction.text import TfidfVectorizer

    tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True)
    grams = tfidf.fit(dataset.splits["train"].texts or pairs.texts).transform(pairs.texts)
    return np.asarray(grams[pairs.a].multiply(grams[pairs.b]).sum(axis=1)).ravel()


def _untuned_encoder(pairs: Pairs, _: Dataset) -> np.ndarray:
    vectors = unit_rows(open_provider(None).encoder.vectors(pairs.texts))
    return np.asarray((vectors[pairs.a] * vectors[pairs.b]).sum(axis=1))


BASELINES = {"tfidf": Baseline(_character_tfidf), "minilm": Baseline(_untuned_encoder)}
