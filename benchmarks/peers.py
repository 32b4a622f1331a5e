"""What a user would write without assin-sts. Usage: python peers.py NAME INPUT... OUTPUT"""

import csv
import os
import sys
from collections.abc import Iterable
from pathlib import Path

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TOP = 3


def column(path: str, name: str) -> list[str]:
    with Path(path).open(encoding="utf-8", newline="") as file:
        return [row[name] for row in csv.DictReader(file)]


def write(path: str, header: list[str], rows: Iterable[Iterable[object]]) -> None:
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def write_matches(path: str, found: Iterable[Iterable[int]]) -> None:
    rows = (
        (i, j + 1, rank)
        for i, near in enumerate(found, start=1)
        for rank, j in enumerate(near, start=1)
    )
    write(path, ["left_row", "right_row", "rank"], rows)


def sentence_transformers(pairs: str, out: str) -> None:
    from sentence_transformers import SentenceTransformer

    try:  # once it is downloaded, the peer is not made to wait for the hub
        model = SentenceTransformer(ENCODER, device="cpu", local_files_only=True)
    except OSError:
        model = SentenceTransformer(ENCODER, device="cpu")
    vectors = model.encode(
        column(pairs, "text_a") + column(pairs, "text_b"), normalize_embeddings=True
    )
    half = len(vectors) // 2
    write(out, ["score"], (vectors[:half] * vectors[half:]).sum(axis=1, keepdims=True).tolist())


def character_tfidf(left: str, right: str, out: str) -> None:
    import numpy as np
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sparse_dot_topn import sp_matmul_topn

    tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=np.float32)
    items = tfidf.fit_transform(column(right, "text"))
    found = sp_matmul_topn(
        tfidf.transform(column(left, "text")), items.T, TOP, sort=True, n_threads=os.cpu_count()
    )
    write_matches(out, np.split(found.indices, found.indptr[1:-1]))


def splink(left: str, right: str, out: str) -> None:
    """On DuckDB. Its blocking rules and its levels of edit distance are written for rows that have
    lost one letter, and that end in a town. It keeps each left row's best three candidates.
    """
    import pandas as pd
    import splink.comparison_library as library
    from splink import DuckDBAPI, Linker, SettingsCreator, block_on

    database, tables = DuckDBAPI(), []
    for side, path in (("a", left), ("b", right)):
        frame = pd.read_csv(path, dtype=str, keep_default_na=False)
        start, _, last = frame.text.str.rpartition(" ").to_numpy().T
        first, _, rest = frame.text.str.partition(" ").to_numpy().T
        frame = frame.assign(
            unique_id=frame.index + 1, start=start, last_word=last, first_word=first, rest=rest
        )
        tables.append(database.register(frame, dataset_display_name=side))
    rules = [  # looser ones give over 100 million pairs for a million rows
        block_on("left(text, 12)", "right(text, 8)"),
        block_on("left(text, 6)", "right(text, 16)"),
        block_on("start", "left(last_word, 1)"),
        block_on("start", "right(last_word, 2)"),
        block_on("left(text, 12)", "last_word"),
        block_on("first_word", "substr(rest, strpos(rest, ' '))"),
        block_on("rest"),
    ]
    comparisons = [
        library.LevenshteinAtThresholds("text", [1, 3]),
        library.LevenshteinAtThresholds("last_word", [1]),
    ]
    settings = SettingsCreator(
        "link_only", comparisons, rules, probability_two_random_records_match=1 / len(frame)
    )
    linker = Linker(tables, settings)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e6, seed=0)
    linker.training.estimate_parameters_using_expectation_maximisation(rules[2])
    found = linker.inference.predict().as_duckdbpyrelation()
    found.query(
        "found",
        f"""SELECT unique_id_l AS left_row, unique_id_r AS right_row,
            row_number() OVER (PARTITION BY left_row ORDER BY match_weight DESC, right_row) AS rank
        FROM found QUALIFY rank <= {TOP} ORDER BY left_row, rank""",
    ).write_csv(out)


def rapidfuzz(left: str, right: str, out: str) -> None:
    from rapidfuzz import fuzz, process, utils

    queries, items = (
        [utils.default_process(text) for text in column(path, "text")] for path in (left, right)
    )
    blocks = (
        process.cdist(queries[i : i + 250], items, scorer=fuzz.ratio, workers=-1)
        for i in range(0, len(queries), 250)
    )
    write_matches(out, ([best] for scores in blocks for best in scores.argmax(axis=1)))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
