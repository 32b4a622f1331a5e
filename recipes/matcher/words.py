"""Build the matcher's table of Portuguese words, with each word's frequency and static vector."""

from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from assin_sts.embeddings.sources import DISTILLED, open_provider
from assin_sts.embeddings.words.distil import WORDS
from assin_sts.embeddings.words.vectors import unit_rows
from assin_sts.features.base import pack_words
from assin_sts.text.normalisation import common_words, fold

_DIMENSIONS = 96


def write_word_table(path: Path) -> None:
    """Words that differ only in accents become one, with the vector of the most frequent."""
    import wordfreq

    frequencies = wordfreq.get_frequency_dict("pt", "large")
    spellings: dict[str, list[str]] = {}
    for word in common_words(WORDS):
        spellings.setdefault(fold(word), []).append(word)
    vectors, _ = open_provider(DISTILLED).vectors.lookup([words[0] for words in spellings.values()])
    arrays = {
        "words": pack_words(list(spellings)),
        "frequency": np.array(
            [sum(map(frequencies.__getitem__, words)) for words in spellings.values()], np.float32
        ),
        "vectors": np.round(127 * unit_rows(vectors[:, :_DIMENSIONS])).astype(np.int8),
    }
    save_file(arrays, path)
