"""The overlap of graph neighbours, as in de Souza et al. (2020)."""

from functools import lru_cache, reduce
from itertools import chain
from operator import or_
from typing import Any

import numpy as np

from assin_sts.features.base import State, ratio
from assin_sts.features.graph import GraphGroup
from assin_sts.text.pairs import Pairs


class Neighbours(GraphGroup):
    name = "neighbours"
    columns = ("neighbour_overlap",)
    description = "overlap of the tokens linked to each text in the token graph"

    def describe(self, graph: Any) -> State:
        numbers = {token: number for number, token in enumerate(graph)}
        linked = [
            sorted(numbers[other] for other in {*graph.succ[n], *graph.pred[n]}) for n in graph
        ]
        return {
            "starts": np.cumsum([0, *map(len, linked)]),
            "linked": np.fromiter(chain.from_iterable(linked), dtype=np.int32),
        }

    def transform(self, pairs: Pairs) -> np.ndarray:
        starts, linked = self._state["starts"], self._state["linked"]

        # A text with "de" has thousands of neighbours, so a set of nodes is the bits of one
        # integer.
        @lru_cache(maxsize=1 << 13)
        def around(node: int) -> int:
            bits = np.zeros(len(starts), dtype=bool)
            bits[linked[starts[node] : starts[node + 1]]] = True
            return int.from_bytes(np.packbits(bits).tobytes(), "little")

        sets = [reduce(or_, map(around, self.nodes_of(text)), 0) for text in pairs.texts]
        sizes = [nodes.bit_count() for nodes in sets]
        return np.array(
            [
                [ratio((sets[i] & sets[j]).bit_count(), sizes[i] + sizes[j])]
                for i, j in pairs.indices()
            ]
        )
