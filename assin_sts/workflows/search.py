"""Give each query its nearest texts: retrieve by vectors and by spelling, and then rerank with the
scorer.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from assin_sts.corpora.pair_files import within_limit
from assin_sts.errors import AssinError
from assin_sts.matching.candidates.views import cosines
from assin_sts.matching.hashes import hashes
from assin_sts.messages import Option
from assin_sts.models.bulk import BulkScorer
from assin_sts.models.handle import ModelHandle
from assin_sts.resources.home import digest, home
from assin_sts.runtime.arrays import codes_of, distinct, look_up, pairs_of, rank_in_group
from assin_sts.runtime.atomic import staged
from assin_sts.runtime.notices import notice
from assin_sts.tables import Cell, Table
from assin_sts.text.nearest import nearest_dense, nearest_sparse, spelling_rows
from assin_sts.text.normalisation import normalise
from assin_sts.workflows.columns import Names
from assin_sts.workflows.compared_columns import named_columns, text_columns

HEADER = ["query_row", "query", "rank", "text_row", "text", "score", "relevance"]
_DEPTH = 10  # candidates from each of the two searches
_FEWEST_KEPT = 20  # a shorter list is encoded again, which costs less than a file


def texts_of(table: Table, columns: Names | None = None) -> list[str]:
    """Each row's text columns, joined."""
    places = text_columns(
        table, named_columns(table, columns, Option("columns")), Option("columns")
    )
    rows = zip(*map(table.cells, places), strict=True)
    return [normalise(text) for text in within_limit(table, [" ".join(cells) for cells in rows])]


def search(
    queries: Sequence[str], texts: Sequence[str], handle: ModelHandle, top: int, source: Path | None
) -> Table:
    """A query's answer does not depend on the other queries.

    `source` names the file that the texts come from.
    """
    if top < 1:
        raise AssinError("top_too_low", top=top)
    rows_of: dict[str, list[int]] = {}
    for row, text in enumerate(texts):
        rows_of.setdefault(text, []).append(row + 1)
    items, asked = sorted(filter(None, rows_of)), sorted(set(filter(None, queries)))
    if not items or not asked:
        raise AssinError("nothing_to_search")
    if empty := len(rows_of.get("", ())) + sum(not query for query in queries):
        notice("empty_texts_skipped", rows=empty)
    found: dict[str, list[list[Cell]]] = {}
    with (scorer := BulkScorer(handle)).keeping_texts():
        for query, item, score, relevance in _ranked(scorer, asked, items, top, source):
            found.setdefault(query, []).extend(
                [row, item, score, relevance] for row in rows_of[item][:top]
            )
    rows: list[list[Cell]] = [
        [number, query, rank, *answer]
        for number, query in enumerate(queries, start=1)
        for rank, answer in enumerate(found.get(query, [])[:top], start=1)
    ]
    return Table(list(HEADER), rows)


def with_other_columns(found: Table, table: Table) -> Table:
    """A table of several columns also gives the cells of each row that was found, such as a
    question's answer.
    """
    if len(table.header) == 1:
        return found
    rows = [table.rows[int(str(row[HEADER.index("text_row")])) - 1] for row in found.rows]
    return found.with_columns(
        {name: [row[n] for row in rows] for n, name in enumerate(table.distinct_header())}
    )


def _ranked(
    scorer: BulkScorer, queries: list[str], items: list[str], top: int, source: Path | None
) -> list[tuple[str, str, float, float]]:
    """The score says how alike two texts are in general. The relevance adds what tells these texts
    apart.
    """
    low, high = scorer.handle.model.scale
    vectors, own, depth = (
        _kept_vectors(scorer, items, source),
        scorer.vectors(queries),
        max(top, _DEPTH),
    )
    spellings = spelling_rows([*items, *queries], counted=slice(len(items)))
    by_spelling = nearest_sparse(spellings[len(items) :], spellings[: len(items)], depth)
    near = np.hstack([nearest_dense(own, vectors, depth, steady=True), by_spelling])
    i, j = pairs_of(distinct(codes_of(np.arange(len(queries))[:, None], near)[near >= 0]))
    pairs = [(queries[a], items[b]) for a, b in zip(i.tolist(), j.tolist(), strict=True)]
    scores, coverages = np.array(scorer.scores_and_coverages(pairs, items)).T
    weights = scorer.rank_weights
    nearness = weights.vectors * np.vecdot(own[i], vectors[j])
    nearness = nearness + weights.spelling * cosines(spellings, spellings, len(items) + i, j)
    total = (scores - low) / (high - low) + coverages + nearness
    relevance = (total / (1 + coverages.any() + sum(scorer.rank_weights))).round(4)
    order = np.lexsort((-relevance, i))
    return [
        (queries[i[n]], items[j[n]], float(scores[n]), float(relevance[n]))
        for n in order[rank_in_group(i) < top]
    ]


def _kept_vectors(scorer: BulkScorer, texts: list[str], source: Path | None) -> np.ndarray:
    """The cache has each file's vectors by their texts, so a file that has changed costs its new
    texts alone.
    """
    if len(texts) < _FEWEST_KEPT and not source:
        return scorer.vectors(texts)
    name = digest(scorer.handle.checksum, str(source.resolve()) if source else texts)
    path, keys = home() / "search" / f"{name}.npz", hashes(texts)
    kept: dict[str, np.ndarray] = {"keys": keys[:0]}
    # Missing or damaged; the errors have no narrower base.
    with suppress(Exception), np.load(path) as stored:
        kept = dict(stored)
    places = look_up(kept["keys"], keys)
    if not len(new := np.flatnonzero(places < 0)):
        return np.asarray(kept["vectors"][places])
    added = scorer.vectors([texts[row] for row in new])
    places[new] = len(kept["keys"]) + np.arange(len(new))
    vectors, order = np.vstack([kept.get("vectors", added[:0]), added])[places], np.argsort(keys)
    with suppress(OSError), staged(path) as draft:  # a read-only cache only costs time
        np.savez(draft, keys=keys[order], vectors=vectors[order])
    return np.asarray(vectors)
