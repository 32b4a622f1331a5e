"""What a user would write to match the real tasks without assin-sts.

Each gives the best right row and its score.
"""

import logging
from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz, process, utils
from scipy.linalg import solve
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union

from assin_sts.text.normalisation import fold
from benchmarks.matching_tasks import Row

Found = tuple[np.ndarray, np.ndarray]
# For Splink, the columns that hold the same information: the left ones, the right ones, and how
# they are compared.
SPLINK_COLUMNS = {
    "medicines": [
        (["descricao"], ["nome", "apresentacao"], "text"),
        (["laboratorio"], ["laboratorio"], "text"),
    ],
    "towns": [(["nome_municipio"], ["nome"], "text"), (["uf"], ["uf"], "exact")],
}


def joined(rows: Sequence[Row], columns: Sequence[str] = ()) -> list[str]:
    return [
        fold(" ".join(row[name] for name in columns or [name for name in row if name != "id"]))
        for row in rows
    ]


def tfidf_similarities(left: Sequence[Row], right: Sequence[Row]) -> np.ndarray:
    vectoriser = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True, dtype=np.float32
    )
    vectoriser.fit(joined(left) + joined(right))
    return (vectoriser.transform(joined(left)) @ vectoriser.transform(joined(right)).T).toarray()


def rapidfuzz_similarities(left: Sequence[Row], right: Sequence[Row]) -> np.ndarray:
    return process.cdist(
        joined(left),
        joined(right),
        scorer=fuzz.token_sort_ratio,
        processor=utils.default_process,
        workers=-1,
    )


def best_of(similarities: np.ndarray) -> Found:
    return similarities.argmax(axis=1), similarities.max(axis=1)


def classifier(history: Sequence[Row], left: Sequence[Row], right: Sequence[Row]) -> Found:
    """Kernel ridge regression on word and character TF-IDF, with one output for each right row."""
    place = {row["id"]: number for number, row in enumerate(right)}
    known = [row for row in history if row["right_id"] in place]
    texts = [*joined(known, [name for name in known[0] if name != "right_id"]), *joined(right)]
    entries = [*(place[row["right_id"]] for row in known), *range(len(right))]
    settings = {"sublinear_tf": True, "dtype": np.float32}
    vectoriser = make_union(
        TfidfVectorizer(**settings),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), **settings),
    )
    vectors = vectoriser.fit_transform(texts)
    gram = np.vstack(
        [
            (vectors[start : start + 1000] @ vectors.T).toarray()
            for start in range(0, len(texts), 1000)
        ]
    )
    gram[np.diag_indices_from(gram)] += 0.6
    weights = solve(
        gram,
        (vectors @ vectoriser.transform(joined(left)).T).toarray(),
        assume_a="pos",
        overwrite_a=True,
    )
    return best_of((csr_array((np.ones(len(entries)), (entries, range(len(entries))))) @ weights).T)


def splink(name: str, left: Sequence[Row], right: Sequence[Row]) -> Found:
    """Jaro-Winkler levels for text, with u from random pairs and m by expectation maximisation."""
    import pandas as pd
    import splink.comparison_library as library
    from splink import DuckDBAPI, Linker, SettingsCreator, block_on

    logging.getLogger("splink").setLevel(logging.ERROR)
    columns, database = SPLINK_COLUMNS[name], DuckDBAPI()
    frames = [
        pd.DataFrame(
            {f"c{i}": joined(rows, column[side]) for i, column in enumerate(columns)}
        ).assign(unique_id=range(len(rows)))
        for side, rows in enumerate((left, right))
    ]
    comparisons = [
        library.JaroWinklerAtThresholds(f"c{i}", [0.97, 0.94, 0.9, 0.85, 0.8, 0.7])
        if kind == "text"
        else library.ExactMatch(f"c{i}").configure(term_frequency_adjustments=True)
        for i, (_, _, kind) in enumerate(columns)
    ]
    blocks = [block_on("substr(c0, 1, 3)"), block_on("substr(c1, 1, 3)")]
    settings = SettingsCreator(
        "link_only", comparisons, blocks, probability_two_random_records_match=0.8 / len(right)
    )
    tables = [
        database.register(frame, dataset_display_name=side)
        for frame, side in zip(frames, "ab", strict=True)
    ]
    linker = Linker(tables, settings, log_level=logging.ERROR)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e6, seed=0)
    for rule in (block_on("substr(c0, 1, 8)"), block_on("substr(c1, 1, 3)")):
        linker.training.estimate_parameters_using_expectation_maximisation(rule)
    best = (
        linker.inference.predict()
        .as_pandas_dataframe()
        .sort_values("match_weight")
        .groupby("unique_id_l")
        .tail(1)
    )
    first, score = np.full(len(left), -1), np.full(len(left), -99.0)
    first[best.unique_id_l], score[best.unique_id_l] = best.unique_id_r, best.match_weight
    return first, score
