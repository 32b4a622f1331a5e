"""What a user would get with no training: character TF-IDF, and the untuned encoder's cosine."""

import numpy as np

from assin_sts.embeddings.sources import open_provider
from assin_sts.embeddings.words.vectors import unit_rows
from assin_sts.text.pairs import Pairs


def baseline_scores(pairs: Pairs, training_texts: list[str]) -> dict[str, np.ndarray]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True)
    grams = tfidf.fit(training_texts or pairs.texts).transform(pairs.texts)
    vectors = unit_rows(open_provider(None).encoder.vectors(pairs.texts))
    return {
        "tfidf": np.asarray(grams[pairs.a].multiply(grams[pairs.b]).sum(axis=1)).ravel(),
        "untuned_encoder": (vectors[pairs.a] * vectors[pairs.b]).sum(axis=1),
    }
