"""Group rows by average linkage over the pairs that were compared.

The work grows with the pairs, not their square.
"""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

VETOED, REFUSED = 1, 2  # two nodes stay apart: unless a label joins them, and even then
# A row is compared with at least this many rows of a cluster that it belongs to.
_EXPECTED_NEIGHBOURS = 3

# A thing's spellings differ from each other more than from their nearest. So one pair of two
# clusters must reach the cut-off, and their mean only this share of it.
_MEAN_SHARE = 0.8


class Edges(NamedTuple):
    """Each pair of nodes once."""

    a: np.ndarray
    b: np.ndarray
    probability: np.ndarray
    forbidden: np.ndarray  # 0, `VETOED` or `REFUSED`


@dataclass(slots=True)
class _Link:
    total: float = 0.0
    pairs: int = 0
    forbidden: int = 0
    best: float = 0.0


class Agglomeration:
    def __init__(self, nodes: int, edges: Edges) -> None:
        self._parent, self._size = list(range(nodes)), [1] * nodes
        # By root. Two clusters that each have an id stay apart, and so do two that each have an
        # entity.
        self.ids: dict[int, int] = {}
        self.entities: dict[int, int] = {}
        self._links: list[dict[int, _Link]] = [{} for _ in range(nodes)]
        for a, b, probability, forbidden in zip(
            *(values.tolist() for values in edges), strict=True
        ):
            self._links[a][b] = self._links[b][a] = _Link(probability, 1, forbidden, probability)

    def root(self, node: int) -> int:
        while self._parent[node] != node:
            self._parent[node] = node = self._parent[self._parent[node]]
        return node

    def roots(self) -> np.ndarray:
        return np.array([self.root(node) for node in range(len(self._parent))], dtype=int)

    def join(self, a: int, b: int, is_known: bool = False) -> list[int]:
        """Join two nodes' clusters, unless a label refuses that.

        Give the clusters whose links have changed.

        If a label says that they are one thing, it is enough for another row to resemble either.
        """
        small, large = sorted(
            (self.root(a), self.root(b)), key=lambda node: (len(self._links[node]), node)
        )
        if small == large or self._links[small].get(large, _Link()).forbidden == REFUSED:
            return []
        self._parent[small] = large
        sizes = self._size[large], self._size[small]
        self._size[large] = max(sizes) if is_known else sum(sizes)
        for names in (self.ids, self.entities):
            if small in names:
                names[large] = min(names[small], names.get(large, names[small]))
        moved, self._links[small] = self._links[small], {}
        for other, link in moved.items():
            del self._links[other][small]
            if other != large:
                joined = self._links[other][large] = self._links[large].setdefault(other, _Link())
                if not is_known:
                    joined.total, joined.pairs = (
                        joined.total + link.total,
                        joined.pairs + link.pairs,
                    )
                elif link.total * joined.pairs >= joined.total * link.pairs:
                    joined.total, joined.pairs = link.total, link.pairs
                joined.forbidden = max(joined.forbidden, link.forbidden)
                joined.best = max(joined.best, link.best)
        return [other for other in moved if other != large]

    def gather(self, names: dict[int, int], nodes: Iterable[tuple[int, int]]) -> None:
        """Join the nodes that have one name. `names` is `ids` or `entities`."""
        first: dict[int, int] = {}
        for node, name in nodes:
            self.join(node, first.setdefault(name, node), is_known=names is self.entities)
            names[self.root(node)] = min(name, names.get(self.root(node), name))

    def strength(self, a: int, b: int) -> float:
        """The highest cut-off at which two clusters join.

        A pair that the search should have found, and did not, counts as 0.
        """
        link = self._links[a].get(b)
        if (
            link is None
            or link.forbidden
            or any(a in names and b in names for names in (self.ids, self.entities))
        ):
            return -1.0
        small, large = sorted((self._size[a], self._size[b]))
        mean = link.total / max(link.pairs, small * min(large, _EXPECTED_NEIGHBOURS))
        return mean if link.pairs == 1 else min(link.best, mean / _MEAN_SHARE)

    def torn(self, threshold: float) -> set[int]:
        """The clusters with no id that fit two clusters that have one."""
        return {
            node
            for node, links in enumerate(self._links)
            if node not in self.ids
            and sum(
                other in self.ids and self.strength(node, other) >= threshold for other in links
            )
            > 1
        }

    def merge(self, threshold: float, frozen: set[int]) -> None:
        """Join clusters, the most alike first, while their strength reaches `threshold`."""
        queue = [
            (-self.strength(a, b), a, b)
            for a, links in enumerate(self._links)
            for b in links
            if a < b
        ]
        queue = [entry for entry in queue if -entry[0] >= threshold]
        heapq.heapify(queue)
        while queue:
            expected, a, b = heapq.heappop(queue)
            a, b = self.root(a), self.root(b)
            if (
                a == b
                or a in frozen
                or b in frozen
                or (strength := self.strength(a, b)) < threshold
            ):
                continue
            if strength < -expected:  # the clusters have grown since this entry was made
                heapq.heappush(queue, (-strength, a, b))
                continue
            changed, joined = self.join(a, b), self.root(a)
            for other in changed:
                if (strength := self.strength(joined, other)) >= threshold:
                    heapq.heappush(queue, (-strength, joined, other))
