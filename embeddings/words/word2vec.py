"""Self-trained vectors: the paper's `assin` embeddings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from assin_sts.embeddings.words.vectors import WordVectors
from assin_sts.errors import AssinError
from assin_sts.resources.home import digest, home, locked
from assin_sts.runtime.atomic import staged
from assin_sts.text.normalisation import VERSION, tokenise

DIMENSIONS = 100
EPOCHS = 30


def train_word2vec(texts: Sequence[str], seed: int, dimensions: int, epochs: int) -> Any:
    """gensim's `KeyedVectors`."""
    from gensim.models import Word2Vec

    sentences = [list(tokenise(text)) for text in sorted(texts)]
    if not any(sentences):
        raise AssinError("no_words_for_vectors")
    # Skip-gram and many passes suit a small corpus. A second worker would make runs differ.
    vectors = Word2Vec(
        sentences, vector_size=dimensions, sg=1, min_count=1, epochs=epochs, seed=seed, workers=1
    ).wv
    # On a small corpus all vectors share one large direction, which would hide their differences.
    vectors.vectors -= vectors.vectors.mean(axis=0)
    return vectors


def self_trained(texts: Sequence[str], seed: int) -> WordVectors:
    folder = (
        home() / "vectors" / digest("word2vec", VERSION, DIMENSIONS, EPOCHS, seed, sorted(texts))
    )
    with locked(folder):
        if not folder.exists():
            trained = train_word2vec(texts, seed, DIMENSIONS, EPOCHS)
            with staged(folder) as draft:
                WordVectors.of("assin", trained.index_to_key, trained.vectors).save(draft)
    return WordVectors.load(folder, "assin")


def export(vectors: Any, path: Path) -> None:
    with staged(path) as draft:
        vectors.save_word2vec_format(str(draft), binary=".bin" in path.suffixes)
