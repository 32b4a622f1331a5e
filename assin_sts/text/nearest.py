"""Each query's nearest items, by spelling or by vector. No full matrix of pairs is ever held.

A search gives a row of item numbers for each query, the best first, with -1 where it found no more.

`sparse_dot_topn` is the only library here that uses OpenMP. Faiss and scikit-learn each bring
another copy of it, and two copies in one process can crash on macOS, so matching imports neither.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from assin_sts.runtime.arrays import codes_of, rank_in_group
from assin_sts.runtime.cores import cores, in_threads
from assin_sts.runtime.watching import stop_if_cancelled
from assin_sts.text.normalisation import respell
from assin_sts.text.sequences import Sequences

_BLOCK = 1 << 22  # similarities held at a time
_MIN_GRAMS = 4
_TILE = 200_000  # items whose sums fit in the processor's cache
_PROBED_SHARE = 1 / 16  # of the clusters that an approximate search by vector looks into
_MIN_INDEXED = 10_000
_QUERIES = 10_000  # that one thread searches for at a time


def spelling_rows(items: Sequence[str], queries: Sequence[str] = ()) -> tuple[Any, Any]:
    """Character TF-IDF, as sparse unit rows, with the frequencies of the items.

    Capitals, accents and the way that units are written have no effect.
    """
    from scipy.sparse import vstack

    # So that there is always a column.
    read = Sequences.of(respell(text).split() for text in [*items, *queries, "padding"])
    words, grams = read.counts(), Sequences.of(map(_grams, read.vocabulary)).counts()
    bounds = [*range(0, len(items), _QUERIES), len(items), len(items) + len(queries)]
    parts = [words[start:end] @ grams for start, end in pairwise(bounds)]
    holders = sum(np.bincount(part.indices, minlength=grams.shape[1]) for part in parts[:-1])
    idf = 1 + np.log((1 + len(items)) / (1 + holders), dtype=np.float32)
    for part in parts:
        part.sort_indices()
        part.data = (1 + np.log(part.data)) * idf[part.indices]
        part.data /= np.repeat(np.sqrt(part.power(2).sum(axis=1)), np.diff(part.indptr))
    return vstack(parts[:-1], format="csr"), parts[-1]


def _grams(word: str) -> list[str]:
    padded = f" {word} "
    return [
        padded[start : start + size] for size in (3, 4) for start in range(len(padded) - size + 1)
    ]


def nearest_sparse(queries: Any, items: Any, top: int) -> np.ndarray:
    return nearest_in_postings(queries, items.T.tocsr(), top)


def nearest_in_postings(
    queries: Any, postings: Any, top: int, budget: int | None = None
) -> np.ndarray:
    """Items that share nothing with the query are left out.

    With a budget, only the rarest columns are used.
    """
    from scipy.sparse import csr_matrix
    from sparse_dot_topn import sp_matmul_topn, zip_sp_matmul_topn

    nearest = np.full((queries.shape[0], top), -1)
    for start in range(0, len(nearest), _QUERIES):
        stop_if_cancelled()
        block = queries if len(nearest) <= _QUERIES else queries[start : start + _QUERIES]
        block = block if budget is None else _rarest(block, postings.indptr, budget)
        # The library copies the postings in each call, so it gets only those that it will read.
        used, columns = np.unique(block.indices, return_inverse=True)
        block = csr_matrix((block.data, columns, block.indptr), (block.shape[0], len(used)))
        read, threads = csr_matrix(postings[used]), cores() if len(nearest) > 500 else None
        tiles = (
            [read]
            if read.shape[1] <= _TILE
            else [read[:, item : item + _TILE] for item in range(0, read.shape[1], _TILE)]
        )
        parts = [sp_matmul_topn(block, tile, top, sort=True, n_threads=threads) for tile in tiles]
        found = zip_sp_matmul_topn(top, parts) if parts[1:] else parts[0]
        is_found = np.arange(top) < np.diff(found.indptr)[:, None]
        nearest[start : start + _QUERIES][is_found] = found.indices[: found.nnz]
    return nearest


def _rarest(queries: Any, starts: np.ndarray, budget: int) -> Any:
    """Keep each query's rarest columns, until the items that have them reach the budget."""
    costs = starts[queries.indices + 1] - starts[queries.indices]
    rows = np.repeat(np.arange(queries.shape[0]), np.diff(queries.indptr))
    order = np.argsort(codes_of(rows, costs), kind="stable")
    order = order[costs[order] > 0]
    ranks, spent = rank_in_group(rows[order]), np.append(0, costs[order].cumsum())
    is_affordable = spent[1:] - spent[np.arange(len(order)) - ranks] <= budget
    kept = np.sort(order[is_affordable | (ranks < _MIN_GRAMS)])
    bounds = np.searchsorted(kept, queries.indptr)
    return type(queries)((queries.data[kept], queries.indices[kept], bounds), queries.shape)


def nearest_by_spelling(queries: Sequence[str], items: Sequence[str], top: int) -> list[list[int]]:
    if not queries:
        return []
    rows = spelling_rows([*queries, *items])[0]
    return [
        near[near >= 0].tolist()
        for near in nearest_sparse(rows[: len(queries)], rows[len(queries) :], top)
    ]


def nearest_dense(
    queries: np.ndarray, items: np.ndarray, top: int, exact: bool = True, steady: bool = False
) -> np.ndarray:
    """Search by dot product.

    If `steady`, unit vectors are rounded so that no sum depends on the number of queries.
    """
    if not exact and len(items) >= _MIN_INDEXED:
        return _nearest_indexed(queries, items, top)
    if steady:  # whole numbers of this size add up exactly in float32
        queries, items = np.round(queries * 2048), np.round(items * 2048)
    top, step = min(top, len(items)), max(1, _BLOCK // len(items))
    found = [np.empty((0, top), dtype=int)]
    for start in range(0, len(queries), step):
        products = queries[start : start + step] @ items.T
        if top == 1:
            found.append(products.argmax(axis=1)[:, None])
            continue
        best = np.argpartition(products, -top, axis=1)[:, -top:]
        order = np.argsort(-np.take_along_axis(products, best, axis=1), axis=1, kind="stable")
        found.append(np.take_along_axis(best, order, axis=1))
    return np.vstack(found)


def _nearest_indexed(queries: np.ndarray, items: np.ndarray, top: int) -> np.ndarray:
    """An inverted file: the items are put in clusters, and each query is compared with its nearest
    clusters.
    """
    centres = _cluster_centres(items, int(len(items) ** 0.5))
    cluster = nearest_dense(items, centres, 1)[:, 0]
    members = np.split(
        np.argsort(cluster, kind="stable"),
        np.bincount(cluster, minlength=len(centres)).cumsum()[:-1],
    )
    vectors = [items[rows] for rows in members]

    def search(start: int) -> np.ndarray:
        block = queries[start : start + _QUERIES]
        probed = nearest_dense(block, centres, round(_PROBED_SHARE * len(centres)))
        # The items of a query's nearest cluster give a floor, which few items of the other clusters
        # pass.
        floor, found = np.full(len(block), -np.inf, np.float32), []
        for is_nearest, chosen in ((True, probed[:, :1]), (False, probed[:, 1:])):
            for number in np.unique(chosen).tolist():
                rows = np.flatnonzero(chosen.ravel() == number) // chosen.shape[1]
                products = block[rows] @ vectors[number].T
                if is_nearest and len(members[number]) >= top:
                    floor[rows] = np.partition(products, -top, axis=1)[:, -top]
                i, j = np.divmod(
                    np.flatnonzero(products >= floor[rows, None]), max(products.shape[1], 1)
                )
                found.append((rows[i], members[number][j], products[i, j]))
        query, item, product = map(np.concatenate, zip(*found, strict=True))
        order = np.lexsort((-product, query))
        ranks, nearest = rank_in_group(query[order]), np.full((len(block), top), -1)
        nearest[query[order][ranks < top], ranks[ranks < top]] = item[order][ranks < top]
        return nearest

    with threadpool_limits(1, "blas"):
        return np.vstack(list(in_threads(search, range(0, len(queries), _QUERIES))))


def _cluster_centres(items: np.ndarray, clusters: int) -> np.ndarray:
    """Spherical k-means, on a sample."""
    sample = items[:: max(1, len(items) // (50 * clusters))]
    centres = sample[:: len(sample) // clusters][:clusters]
    for _ in range(8):
        totals = np.zeros_like(centres)
        np.add.at(totals, nearest_dense(sample, centres, 1)[:, 0], sample)
        centres = totals / np.maximum(np.linalg.norm(totals, axis=1, keepdims=True), 1e-12)
    return centres
