"""AIA-BDE: is each rewording's own question ranked first?

`match` and `search` beside four simple systems.

Usage: python -m benchmarks.faq_matching AIA-BDE_v2.1.txt
"""

import sys
import time
from pathlib import Path

import bm25s
import numpy as np
from nltk.stem import SnowballStemmer
from rapidfuzz import fuzz, process, utils
from sklearn.feature_extraction.text import TfidfVectorizer

import assin_sts
from assin_sts.embeddings.sources import open_provider
from assin_sts.embeddings.words.vectors import unit_rows
from assin_sts.text.normalisation import normalise


def read(path: Path) -> tuple[list[str], list[str], list[str]]:
    """The distinct questions, the rewordings, and each rewording's question."""
    questions, rewordings, answers = [], [], []
    for line in path.read_text(encoding="utf-8-sig").splitlines():
        prefix, _, text = line.partition(":")
        if prefix == "P":
            questions.append(normalise(text))
        elif prefix.startswith("V") and normalise(text):
            rewordings.append(normalise(text))
            answers.append(questions[-1])
    return list(dict.fromkeys(questions)), rewordings, answers


def rapidfuzz(queries: list[str], questions: list[str]) -> np.ndarray:
    scores = process.cdist(
        queries, questions, scorer=fuzz.token_set_ratio, processor=utils.default_process, workers=-1
    )
    return scores.argmax(axis=1)


def character_tfidf(queries: list[str], questions: list[str]) -> np.ndarray:
    tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True).fit(
        questions
    )
    return (tfidf.transform(queries) @ tfidf.transform(questions).T).toarray().argmax(axis=1)


def bm25(queries: list[str], questions: list[str]) -> np.ndarray:
    """With Portuguese stop words and Snowball's stems."""
    stemmer = SnowballStemmer("portuguese")

    def stems(words: list[str]) -> list[str]:
        return list(map(stemmer.stem, words))

    asked, known = (
        bm25s.tokenize(texts, stopwords="pt", stemmer=stems, show_progress=False)
        for texts in (queries, questions)
    )
    index = bm25s.BM25()
    index.index(known, show_progress=False)
    return index.retrieve(asked, k=1, show_progress=False).documents[:, 0]


def untuned_encoder(queries: list[str], questions: list[str]) -> np.ndarray:
    encoder = open_provider(None).encoder
    return (encoder.vectors(queries) @ unit_rows(encoder.vectors(questions)).T).argmax(axis=1)


def match(queries: list[str], questions: list[str]) -> np.ndarray:
    return assin_sts.match(queries, questions, top=1).right_row.to_numpy(int) - 1


def search(queries: list[str], questions: list[str]) -> np.ndarray:
    return assin_sts.search(queries, questions, top=1).text_row.to_numpy(int) - 1


def main(path: Path) -> None:
    questions, rewordings, answers = read(path)
    print(f"{len(rewordings):,} rewordings against {len(questions):,} questions")
    for system in (rapidfuzz, character_tfidf, bm25, untuned_encoder, match, search):
        started = time.perf_counter()
        right = np.mean(np.array(questions)[system(rewordings, questions)] == answers)
        print(
            f"{system.__name__:16} {right:.1%}  {time.perf_counter() - started:.0f} s", flush=True
        )


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
