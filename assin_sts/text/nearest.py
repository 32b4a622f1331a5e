"""Each query's nearest items, by spelling or by vector. No full matrix of pairs is ever held.

A search gives a row of item numbers for each query, the best first, with -1 where it found no more.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from assin_sts.runtime.cores import cores
from assin_sts.text.normalisation import respell
from assin_sts.text.sequences import Sequences

_BLOCK = 1 << 24  # similarities held at a time
_POSTINGS = 8000  # items that an approximate search by spelling looks at for each query
_MIN_GRAMS = 4
_PROBED_SHARE = 1 / 16  # of the clusters that an approximate search by vector looks into
_MIN_INDEXED = 10_000


def spelling_rows(texts: Sequence[str]) -> Any:
    """Character TF-IDF, as sparse unit rows. Capitals, accents and the way that units are written have no effect."""
    from scipy.sparse import csr_matrix
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

    # The last text is there because the library refuses an empty vocabulary.
    read = Sequences.of(respell(text).split() for text in [*texts, "padding"])
    counter = CountVectorizer(analyzer="char_wb", ngram_range=(3, 4), lowercase=False, dtype=np.float32)
    counts = csr_matrix(read.counts() @ counter.fit_transform(read.vocabulary))
    counts.sort_indices()
    return TfidfTransformer(sublinear_tf=True).fit(counts).transform(counts, copy=False)[:-1]


def nearest_sparse(queries: Any, items: Any, top: int, exact: bool = True) -> np.ndarray:
    """Items that share nothing with the query are left out. An approximate search uses only the rarest columns."""
    from sparse_dot_topn import sp_matmul_topn

    postings, nearest = items.T.tocsr(), np.full((queries.shape[0], top), -1)
    for start in range(0, len(nearest), 10_000):
        block = queries[start : start + 10_000]
        block = block if exact else _rarest(block, np.diff(postings.indptr))
        found = sp_matmul_topn(block, postings, top_n=top, sort=True, n_threads=cores() if len(nearest) > 500 else None)
        nearest[start : start + 10_000][np.arange(top) < np.diff(found.indptr)[:, None]] = found.indices[: found.nnz]
    return nearest


def _rarest(queries: Any, frequencies: np.ndarray) -> Any:
    """Keep each query's rarest columns, until the items that have them reach the budget of `_POSTINGS`."""
    queries = queries.copy()
    queries.data[frequencies[queries.indices] == 0] = 0  # no item has these columns
    queries.eliminate_zeros()
    costs = frequencies[queries.indices].astype(np.int64)
    query_starts = np.repeat(queries.indptr[:-1], np.diff(queries.indptr)).astype(np.int64)
    rarest_first = np.argsort(query_starts << 32 | costs, kind="stable")
    running_cost = np.append(0, costs[rarest_first].cumsum())
    over_budget = running_cost[1:] - running_cost[query_starts] > _POSTINGS
    over_minimum = np.arange(len(costs)) - query_starts >= _MIN_GRAMS
    queries.data[rarest_first[over_budget & over_minimum]] = 0
    queries.eliminate_zeros()
    return queries


def nearest_by_spelling(queries: Sequence[str], items: Sequence[str], top: int) -> list[list[int]]:
    if not queries:
        return []
    rows = spelling_rows([*queries, *items])
    return [near[near >= 0].tolist() for near in nearest_sparse(rows[: len(queries)], rows[len(queries) :], top)]


def nearest_dense(queries: np.ndarray, items: np.ndarray, top: int, exact: bool = True) -> np.ndarray:
    """Search by dot product."""
    if not exact and len(items) >= _MIN_INDEXED:
        return _nearest_indexed(queries, items, top)
    top, step, found = min(top, len(items)), max(1, _BLOCK // len(items)), []
    for start in range(0, len(queries), step):
        products = queries[start : start + step] @ items.T
        best = np.argpartition(products, -top, axis=1)[:, -top:]
        order = np.argsort(-np.take_along_axis(products, best, axis=1), axis=1, kind="stable")
        found.append(np.take_along_axis(best, order, axis=1))
    return np.vstack(found)


def _nearest_indexed(queries: np.ndarray, items: np.ndarray, top: int) -> np.ndarray:
    """Faiss: the nearest clusters are scanned in compressed form, and the best of that are measured exactly."""
    import faiss

    if items.shape[1] % 2:
        queries, items = (np.pad(vectors, ((0, 0), (0, 1))) for vectors in (queries, items))
    width, clusters = items.shape[1], int(2 * len(items) ** 0.5)
    index: Any = faiss.index_factory(width, f"IVF{clusters},PQ{width // 2}x4fs,RFlat", faiss.METRIC_INNER_PRODUCT)
    index.train(items[:: max(1, len(items) // (50 * clusters))].copy())
    index.add(items)
    index.k_factor, faiss.extract_index_ivf(index).nprobe = 5, round(_PROBED_SHARE * clusters)
    return np.vstack([index.search(queries[i : i + 10_000], top)[1] for i in range(0, len(queries), 10_000)])
