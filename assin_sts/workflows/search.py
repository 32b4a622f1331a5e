"""Give each query its nearest texts: retrieve passages by vectors, by spelling and by BM25, and
then rerank them with the scorer.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from assin_sts.errors import AssinError
from assin_sts.matching.candidates.views import cosines
from assin_sts.matching.hashes import hashes
from assin_sts.messages import Option
from assin_sts.models.bulk import BulkScorer
from assin_sts.models.handle import ModelHandle
from assin_sts.resources.home import digest, home
from assin_sts.runtime.arrays import look_up
from assin_sts.runtime.atomic import staged
from assin_sts.runtime.notices import notice
from assin_sts.tables import Cell, Table
from assin_sts.text.keywords import Found, Keywords
from assin_sts.text.nearest import nearest_dense, nearest_sparse, spelling_rows
from assin_sts.text.normalisation import normalise
from assin_sts.text.passages import passages_of
from assin_sts.workflows.columns import Names
from assin_sts.workflows.compared_columns import named_columns, text_columns

HEADER = [
    "query_row",
    "query",
    "rank",
    "text_row",
    "text",
    "score",
    "relevance",
    "copies",
    "passage",
]
# The relevance is a weighted mean of these signals. `python -m recipes.search` fits the weights:
# for a model that has token vectors, and for one that has none, and so no coverage.
WEIGHTS = {
    True: {
        "score": 0.195,
        "coverage": 0.37,
        "cosine": 0.098,
        "spelling": 0.044,
        "bm25": 0.024,
        "words": 0.129,
        "codes": 0.026,
        "every_word": 0.115,
    },
    False: {
        "score": 0.311,
        "cosine": 0.249,
        "spelling": 0.075,
        "words": 0.19,
        "codes": 0.12,
        "every_word": 0.054,
    },
}
_DEPTH = 10  # candidates from each of the three searches
_FEWEST_KEPT = 20  # a shorter list is encoded again, which costs less than a file
_BLOCK = 4096  # passages whose vectors are in full precision at a time
_CACHE_VERSION = 2


class Candidates(NamedTuple):
    """Each array has a value for each pair of a query and a passage."""

    query: np.ndarray
    passage: np.ndarray
    score: np.ndarray  # on the model's scale
    signals: dict[str, np.ndarray]

    @property
    def relevance(self) -> np.ndarray:
        weights = WEIGHTS["coverage" in self.signals]
        return np.asarray(sum(weights[name] * self.signals[name] for name in weights), dtype=float)


def texts_of(table: Table, columns: Names | None = None) -> list[str]:
    """Each row's text columns, joined."""
    places = text_columns(
        table, named_columns(table, columns, Option("columns")), Option("columns")
    )
    rows = zip(*map(table.cells, places), strict=True)
    return [normalise(" ".join(cells)) for cells in rows]


def search(
    queries: Sequence[str], texts: Sequence[str], handle: ModelHandle, top: int, source: Path | None
) -> Table:
    """A query's answer does not depend on the other queries.

    `source` names the file that the texts come from.
    """
    if top < 1:
        raise AssinError("top_too_low", top=top)
    copies: dict[str, list[int]] = {}
    for row, text in enumerate(texts):
        copies.setdefault(text.casefold(), []).append(row)
    if not any(copies) or not (asked := sorted(set(filter(None, queries)))):
        raise AssinError("nothing_to_search")
    if empty := len(copies.pop("", ())) + sum(not query for query in queries):
        notice("empty_texts_skipped", rows=empty)
    owners: dict[str, list[list[int]]] = {}  # for each passage, the copies of each text that has it
    for rows in copies.values():
        for passage in passages_of(texts[rows[0]]):
            owners.setdefault(passage, []).append(rows)
    passages = sorted(owners)
    answers: dict[str, dict[int, list[Cell]]] = {"": {}}
    depth = round(max(top, _DEPTH) * np.clip(len(passages) / len(copies), 1, 5))
    while asked:
        found = candidates(BulkScorer(handle), asked, passages, depth, source)
        answers |= {query: {} for query in asked}
        relevance = found.relevance.round(4)
        for place in np.argsort(-relevance, kind="stable"):
            passage = passages[found.passage[place]]
            figures = [float(found.score[place]), float(relevance[place])]
            for rows in owners[passage]:
                text = texts[rows[0]]
                answer: list[Cell] = [
                    rows[0] + 1,
                    text,
                    *figures,
                    len(rows),
                    passage * (passage != text),
                ]
                answers[asked[found.query[place]]].setdefault(rows[0], answer)
        # The passages of one long text may have filled a query's candidates.
        asked = [query for query in asked if len(answers[query]) < min(top, len(copies))]
        depth *= 4
    listed: list[list[Cell]] = [
        [number, query, rank, *answer]
        for number, query in enumerate(queries, start=1)
        for rank, answer in enumerate(list(answers[query].values())[:top], start=1)
    ]
    return Table(list(HEADER), listed)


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


def candidates(
    scorer: BulkScorer, queries: list[str], passages: list[str], depth: int, source: Path | None
) -> Candidates:
    """The score says how alike two texts are in general. The other signals tell these texts
    apart.
    """
    vectors, own = _kept_vectors(scorer, passages, source), scorer.vectors(queries)
    spellings, own_spellings = spelling_rows(passages, queries)
    by_spelling = nearest_sparse(own_spellings, spellings, depth)
    by_vectors, keywords = _nearest_vectors(own, vectors, depth), Keywords(passages)
    chosen, by_words = [], []
    for query, *near in zip(queries, by_vectors, by_spelling, strict=True):
        found = keywords.find(query)
        best = np.argsort(-np.sum(found, axis=0), kind="stable")[:depth]
        rows = np.unique(np.concatenate([*near, best[found.words[best] > 0]]))
        chosen.append(rows[rows >= 0])
        by_words.append(np.array(found)[:, chosen[-1]])
    i, j = np.repeat(np.arange(len(queries)), list(map(len, chosen))), np.concatenate(chosen)
    with scorer.keeping_texts():
        pairs = [(queries[a], passages[b]) for a, b in zip(i.tolist(), j.tolist(), strict=True)]
        scores, coverages = np.array(scorer.scores_and_coverages(pairs, passages)).T
    low, high = scorer.handle.model.scale
    signals = {
        "score": (scores - low) / (high - low),
        **({"coverage": coverages} if scorer.uses_coverage else {}),
        "cosine": np.vecdot(own[i], vectors[j]).clip(0),
        "spelling": cosines(own_spellings, spellings, i, j),
        **dict(zip(Found._fields, np.hstack(by_words), strict=True)),
    }
    signals["every_word"] = np.isclose(signals["words"], 1)
    return Candidates(i, j, scores, signals)


def _nearest_vectors(queries: np.ndarray, vectors: np.ndarray, depth: int) -> np.ndarray:
    near = np.hstack(
        [
            start
            + nearest_dense(
                queries, vectors[start : start + _BLOCK].astype(np.float32), depth, steady=True
            )
            for start in range(0, len(vectors), _BLOCK)
        ]
    )
    best = [
        rows[np.argsort(-(vectors[rows] @ own), kind="stable")[:depth]]
        for own, rows in zip(queries, near, strict=True)
    ]
    return np.array(best)


def _kept_vectors(scorer: BulkScorer, texts: list[str], source: Path | None) -> np.ndarray:
    """In half precision. The cache has each file's vectors by their texts, so a file that has
    changed costs its new texts alone.
    """
    if len(texts) < _FEWEST_KEPT and not source:
        return scorer.vectors(texts).astype(np.float16)
    name = digest(
        _CACHE_VERSION, scorer.handle.checksum, str(source.resolve()) if source else texts
    )
    path, keys = home() / "search" / f"{name}.npz", hashes(texts)
    kept_keys, kept = keys[:0], None
    # Missing or damaged; the errors have no narrower base.
    with suppress(Exception), np.load(path) as stored:
        kept_keys, kept = stored["keys"], stored["vectors"]
    order = np.argsort(kept_keys)
    places = look_up(kept_keys[order], keys)
    new = np.flatnonzero(places < 0)
    vectors = None if kept is None else kept[order[places]]
    for start in range(0, len(new), _BLOCK):
        rows = new[start : start + _BLOCK]
        added = scorer.vectors([texts[row] for row in rows])
        if vectors is None:
            vectors = np.zeros((len(texts), added.shape[1]), dtype=np.float16)
        vectors[rows] = added
    assert vectors is not None
    if len(new):
        with suppress(OSError), staged(path) as draft:  # a read-only cache only costs time
            np.savez(draft, keys=keys, vectors=vectors)
    return np.asarray(vectors)
