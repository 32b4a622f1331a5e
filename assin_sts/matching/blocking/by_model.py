"""Find the pairs that are worth scoring: those that are near in meaning or in spelling."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from assin_sts.matching.blocking.views import cosines
from assin_sts.matching.rows import KeyedText
from assin_sts.matching.scoring.bulk import BulkScorer, RankWeights
from assin_sts.runtime.arrays import codes_of, distinct, pairs_of
from assin_sts.runtime.cores import in_threads
from assin_sts.runtime.notices import notice
from assin_sts.text.nearest import nearest_dense, nearest_sparse, spelling_rows

DEPTH = 10  # candidates from each of the two searches
LARGE = 10**8  # above this many pairs with equal keys, the searches are approximate
# With large tables, the model scores only the candidates that are asked for, and the nearest one's close competitors.
_MAX_COMPETITORS = 5
_COMPETITOR_MARGIN = 1 / 15  # as a share of the greatest possible nearness
_CHUNK = 8192


class Block(NamedTuple):
    """The queries and the items that have one key."""

    queries: np.ndarray
    items: np.ndarray


class DistinctTexts(NamedTuple):
    """The distinct texts that are searched, and the place of each query's and each item's text among them."""

    distinct: list[str]
    of_query: np.ndarray
    of_item: np.ndarray


def find_candidates(
    scorer: BulkScorer, queries: Sequence[KeyedText], items: Sequence[KeyedText], top: int, exact: bool
) -> list[dict[int, float]]:
    """For each query, the numbers of some items that have its key, each with its nearness to the query."""
    found: list[dict[int, float]] = [{} for _ in queries]
    blocks = _blocks(queries, items)
    if not blocks:
        return found
    exact = exact or sum(len(block.queries) * len(block.items) for block in blocks.values()) <= LARGE
    if not exact:
        notice("approximate_search")
    texts = _distinct_texts(queries, items, blocks)
    vectors, spellings = scorer.vectors(texts.distinct), spelling_rows(texts.distinct)
    i, j = _search(list(blocks.values()), texts, vectors, spellings, max(top, DEPTH), exact)
    nearness = nearness_of(texts.of_query[i], texts.of_item[j], vectors, spellings, scorer.rank_weights)
    kept = np.arange(len(i)) if exact else _best_and_competitors(i, nearness, top, sum(scorer.rank_weights))
    for query, item, value in zip(i[kept].tolist(), j[kept].tolist(), nearness[kept].tolist(), strict=True):
        found[query][item] = value
    return found


def _blocks(queries: Sequence[KeyedText], items: Sequence[KeyedText]) -> dict[int, Block]:
    sides: dict[int, tuple[list[int], list[int]]] = {}
    for side, entries in enumerate((queries, items)):
        for number, entry in enumerate(entries):
            sides.setdefault(entry.block, ([], []))[side].append(number)
    return {key: Block(np.array(first), np.array(second)) for key, (first, second) in sides.items() if first and second}


def _distinct_texts(
    queries: Sequence[KeyedText], items: Sequence[KeyedText], blocks: dict[int, Block]
) -> DistinctTexts:
    texts = sorted({entry.text for entry in (*queries, *items) if entry.block in blocks})
    places = {text: place for place, text in enumerate(texts)}
    of_query, of_item = (np.array([places.get(entry.text, -1) for entry in entries]) for entries in (queries, items))
    return DistinctTexts(texts, of_query, of_item)


def _search(
    blocks: list[Block], texts: DistinctTexts, vectors: np.ndarray, spellings: Any, depth: int, exact: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The distinct pairs of a query and an item that either search finds, sorted. A small block gives all its pairs."""
    codes = [codes_of(block.queries[:, None], block.items).ravel() for block in blocks if len(block.items) <= 2 * depth]
    for block in (block for block in blocks if len(block.items) > 2 * depth):
        rows, columns = texts.of_query[block.queries], texts.of_item[block.items]
        by_meaning = nearest_dense(vectors[rows], vectors[columns], depth, exact)
        near = np.hstack([by_meaning, nearest_sparse(spellings[rows], spellings[columns], depth, exact)])
        codes.append(codes_of(block.queries[:, None], block.items[near])[near >= 0])
    return pairs_of(distinct(np.concatenate(codes)))


def nearness_of(a: np.ndarray, b: np.ndarray, vectors: np.ndarray, spellings: Any, weights: RankWeights) -> np.ndarray:
    """For each pair of texts, the weighted sum of its two cosines."""
    parts = (slice(start, start + _CHUNK) for start in range(0, len(a), _CHUNK))
    by_vectors = np.concatenate(list(in_threads(lambda part: np.vecdot(vectors[a[part]], vectors[b[part]]), parts)))
    return np.asarray(weights.vectors * by_vectors + weights.spelling * cosines(spellings, spellings, a, b))


def _best_and_competitors(queries: np.ndarray, nearness: np.ndarray, top: int, greatest: float) -> np.ndarray:
    """The places of each query's `top` nearest items, and of those that are almost as near as the nearest."""
    order, firsts = np.lexsort((-nearness, queries)), np.searchsorted(queries, queries)
    ranks, gaps = np.arange(len(queries)) - firsts, nearness[order[firsts]] - nearness[order]
    return np.sort(order[(ranks < top) | ((ranks <= _MAX_COMPETITORS) & (gaps < _COMPETITOR_MARGIN * greatest))])
