"""The token graph: a node for each token, and a directed edge for each two that follow
one another.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from assin_sts.features.base import FeatureGroup, State, pack_words, unpack_words
from assin_sts.text.normalisation import tokenise
from assin_sts.text.sequences import token_sequences


@lru_cache(maxsize=1)  # the graph groups are fitted one after another on the same texts
def token_graph(texts: tuple[str, ...]) -> Any:
    import networkx

    graph = networkx.DiGraph()
    for tokens in map(tokenise, texts):
        graph.add_nodes_from(tokens)
        graph.add_edges_from(pairwise(tokens))
    return graph


class GraphGroup(FeatureGroup):
    """A group that keeps arrays about the graph's nodes, so that scoring needs no graph."""

    out_of_fold = True

    def describe(self, graph: Any) -> State:
        raise NotImplementedError

    def fit(self, texts: Sequence[str]) -> None:
        graph = token_graph(tuple(texts))
        self.restore({"nodes": pack_words(list(graph)), **self.describe(graph)})

    def state(self) -> State:
        return self._state

    def restore(self, state: State) -> None:
        self._state = state
        self._numbers = {token: number for number, token in enumerate(unpack_words(state["nodes"]))}

    def nodes_of(self, text: str) -> list[int]:
        return [self._numbers[token] for token in tokenise(text) if token in self._numbers]

    def sums(self, key: str, texts: Sequence[str]) -> np.ndarray:
        tokens = token_sequences(texts)
        nodes = np.array([self._numbers.get(token, -1) for token in tokens.vocabulary], dtype=int)
        return tokens.counts(float)[:, nodes >= 0] @ self._state[key][nodes[nodes >= 0]]

    def known_words(self, text: str) -> dict[str, bool]:
        return {token: token in self._numbers for token in tokenise(text)}
