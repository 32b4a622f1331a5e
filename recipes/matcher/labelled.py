"""Two tables with the truth about them, and how they become training lists."""

import random
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from assin_sts.features.records.records import TextColumn
from assin_sts.matching.candidates.text_index import TextIndex
from assin_sts.matching.candidates.texts import DEPTH, Queries, Search, TextBlocker
from assin_sts.matching.compare.texts import ComparedPairs, chunks_of
from assin_sts.matching.pairs import Pairs
from assin_sts.matching.tokens import Texts
from assin_sts.text.normalisation import fold

Entry = tuple[tuple[str, ...], str]  # a row's cells, and the thing that it stands for

# A few firms have scores of spellings. Without a limit, the network would learn those firms by
# heart.
_SPELLINGS_OF_ONE_THING = (2, 4, 8, 30)


@dataclass(frozen=True)
class LabelledTables:
    source: str  # the task or the generator that they come from
    left: list[Entry]
    right: list[Entry] | None  # None if the left table is to be deduplicated
    kind: str = "text"  # of the columns

    def sampled(
        self, draw: random.Random, lefts: int, rights: int, without_partner: float
    ) -> "LabelledTables":
        """Some left rows, and a right table of about `rights` rows that lacks the partners of a
        share of them.
        """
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
        rows: list[Entry] = [
            ((" ".join(cells),), thing) for cells, thing in [*self.left, *(self.right or [])]
        ]
        return LabelledTables(self.source, rows, None, self.kind)

    def as_list(self, draw: random.Random, size: int, repeated: float) -> "LabelledTables":
        """Alphabetical neighbours of the right table, to be deduplicated.

        A share of them is there a second time, as a left row has it.
        """
        assert self.right
        entries = sorted(
            (fold(" ".join(cells)), " ".join(cells), thing) for cells, thing in self.right
        )
        start = draw.randrange(max(1, len(entries) - size))
        rows: list[Entry] = [((text,), thing) for _, text, thing in entries[start : start + size]]
        things = {thing for _, thing in rows}
        again = {
            thing: cells
            for cells, thing in draw.sample(self.left, len(self.left))
            if thing in things
        }
        wanted = sum(draw.random() < repeated for _ in rows)
        rows += [((" ".join(cells),), thing) for thing, cells in list(again.items())[:wanted]]
        return LabelledTables(self.source, rows, None, self.kind)


def texts_of(entries: list[Entry], kind: str) -> tuple[Texts, list[set[str]]]:
    """The distinct texts, and the things that each stands for."""
    things: dict[tuple[str, ...], set[str]] = {}
    for cells, thing in sorted(entries):
        things.setdefault(cells, set()).add(thing)
    columns = [TextColumn(cells, 0, kind) for cells in zip(*things, strict=True)]
    return Texts(columns, np.zeros(len(things), dtype=int)), list(things.values())


def are_partners(
    left_things: list[set[str]], right_things: list[set[str]], pairs: Pairs
) -> np.ndarray:
    rows = zip(pairs.left.tolist(), pairs.right.tolist(), strict=True)
    return np.array([not left_things[i].isdisjoint(right_things[j]) for i, j in rows], dtype=bool)


def compare(labelled: LabelledTables) -> tuple[list[ComparedPairs], np.ndarray]:
    """Each left text with its candidates, aligned; and which of those are partners."""
    is_self_join = labelled.right is None
    left, left_things = texts_of(labelled.left, labelled.kind)
    right, right_things = texts_of(labelled.right or labelled.left, labelled.kind)
    index = TextIndex.build(right)
    queries = Queries(index, left, np.arange(len(left)) if is_self_join else None)
    search = Search(index, TextBlocker.fit(index, queries), queries)
    candidates = search.find(DEPTH)
    chunks = [chunk() for chunk in chunks_of(search, candidates, is_self_join)]
    return chunks, are_partners(left_things, right_things, candidates)
