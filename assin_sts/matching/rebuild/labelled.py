"""Two tables with the truth about them, and how they become training lists."""

import random
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from assin_sts.features.records.records import TextColumn
from assin_sts.matching.texts.pair_features import ComparedPairs, as_matrix, chunks_of
from assin_sts.matching.texts.search import Search
from assin_sts.matching.texts.shipped import WordTable
from assin_sts.matching.texts.tables import TextTables

Entry = tuple[tuple[str, ...], str]  # a row's cells, and the thing that it stands for

# A few firms have scores of spellings. Without a limit, the network would learn those firms by heart.
_SPELLINGS_OF_ONE_THING = (2, 4, 8, 30)


@dataclass(frozen=True)
class LabelledTables:
    source: str  # the task or the generator that they come from
    left: list[Entry]
    right: list[Entry] | None  # None if the left table is to be deduplicated
    fields: tuple[tuple[int, ...], tuple[int, ...]] = ((0,), (0,))  # each side's columns
    kind: str = "text"

    def sampled(self, draw: random.Random, lefts: int, rights: int, without_partner: float) -> "LabelledTables":
        """Some left rows, and a right table of about `rights` rows that lacks the partners of a share of them."""
        limit, seen = draw.choice(_SPELLINGS_OF_ONE_THING), Counter[str]()
        left: list[Entry] = []
        for cells, thing in draw.sample(self.left, len(self.left)):
            seen[thing] += 1
            if seen[thing] <= limit and len(left) < lefts:
                left.append((cells, thing))
        if self.right is None:
            return replace(self, left=left)
        wanted = {thing: draw.random() >= without_partner for _, thing in left}
        share = rights / len(self.right)
        right = [entry for entry in self.right if wanted.get(entry[1], draw.random() < share)]
        return replace(self, left=left, right=right or self.right[:1])

    def as_one_table(self) -> "LabelledTables":
        """Both tables together, with each row's cells joined, to be deduplicated."""
        rows: list[Entry] = [((" ".join(cells),), thing) for cells, thing in [*self.left, *(self.right or [])]]
        return LabelledTables(self.source, rows, None, kind=self.kind)


class ComparedTables:
    """Labelled tables after the search and the alignment."""

    def __init__(self, labelled: LabelledTables, words: WordTable) -> None:
        left, right = _distinct(labelled.left), _distinct(labelled.right or labelled.left)
        columns = [
            [TextColumn([row[i] for row in rows], field, labelled.kind) for i, field in enumerate(fields)]
            for rows, fields in zip((left, right), labelled.fields, strict=True)
        ]
        self.tables = TextTables(columns[0], columns[1] if labelled.right else None, words)
        self.candidates = Search(self.tables).find()
        self.chunks = [ComparedPairs(self.tables, chunk) for chunk in chunks_of(self.candidates)]
        self.features = np.vstack([as_matrix(chunk.columns) for chunk in self.chunks]) if self.chunks else np.empty(0)
        things_a, things_b = list(left.values()), list(right.values())
        pairs = zip(self.candidates.left.tolist(), self.candidates.right.tolist(), strict=True)
        self.is_partner = np.array([not things_a[i].isdisjoint(things_b[j]) for i, j in pairs], dtype=bool)
        present = set().union(*things_b)
        self.rows_with_partner = sum(not things.isdisjoint(present) for things in things_a)


def _distinct(entries: list[Entry]) -> dict[tuple[str, ...], set[str]]:
    things: dict[tuple[str, ...], set[str]] = {}
    for cells, thing in sorted(entries):
        things.setdefault(cells, set()).add(thing)
    return things
