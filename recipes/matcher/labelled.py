"""Two tables with the truth about them, and how they become training lists."""

import random
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from assin_sts.features.records.records import TextColumn
from assin_sts.matching.blocking.text_index import TextIndex
from assin_sts.matching.blocking.texts import DEPTH, Queries, Search, TextBlocker
from assin_sts.matching.scoring.rating import compare
from assin_sts.matching.tokens import Texts

Entry = tuple[tuple[str, ...], str]  # a row's cells, and the thing that it stands for

# A few firms have scores of spellings. Without a limit, the network would learn those firms by heart.
_SPELLINGS_OF_ONE_THING = (2, 4, 8, 30)


@dataclass(frozen=True)
class LabelledTables:
    source: str  # the task or the generator that they come from
    left: list[Entry]
    right: list[Entry] | None  # None if the left table is to be deduplicated
    fields: tuple[tuple[int, ...], tuple[int, ...]] = ((0,), (0,))  # each side's columns
    kinds: tuple[str, ...] = ("text", "text", "text")  # each field's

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
        return LabelledTables(self.source, rows, None, kinds=self.kinds)


class ComparedTables:
    """Labelled tables after the search and the alignment."""

    def __init__(self, labelled: LabelledTables) -> None:
        left, right = _distinct(labelled.left), _distinct(labelled.right or labelled.left)
        self.is_self_join, sides = labelled.right is None, []
        for rows, fields in zip((left, right), labelled.fields, strict=True):
            columns = [TextColumn([row[i] for row in rows], f, labelled.kinds[f]) for i, f in enumerate(fields)]
            sides.append(Texts(columns, np.zeros(len(rows), dtype=int)))
        index = TextIndex.build(sides[1])
        queries = Queries(index, sides[0], np.arange(len(left)) if self.is_self_join else None)
        self.search = Search(index, TextBlocker.fit(index, queries, DEPTH), queries)
        self.candidates = self.search.find()
        self.chunks = compare(self.search, self.candidates, self.is_self_join)
        self._things = list(left.values()), list(right.values())

    def light(self) -> "ComparedTables":
        """Without the search, which takes megabytes even for a table of two rows."""
        del self.search
        return self

    def are_partners(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        a, b = self._things
        return np.array([not a[i].isdisjoint(b[j]) for i, j in zip(left.tolist(), right.tolist(), strict=True)], bool)


def _distinct(entries: list[Entry]) -> dict[tuple[str, ...], set[str]]:
    things: dict[tuple[str, ...], set[str]] = {}
    for cells, thing in sorted(entries):
        things.setdefault(cells, set()).add(thing)
    return things
