"""Centralities that de Souza et al. (2020) left for future work."""

from typing import Any

import numpy as np

from assin_sts.features.base import State, smaller_and_larger
from assin_sts.features.graph import GraphGroup
from assin_sts.text.pairs import Pairs


class PageRank(GraphGroup):
    name = "pagerank"
    columns = tuple(
        f"{measure}_{side}"
        for measure in ("pagerank", "eigenvector", "core")
        for side in ("min", "max")
    )
    description = (
        "each text's sums of PageRank, eigenvector centrality and core number in the token graph"
    )

    def describe(self, graph: Any) -> State:
        import networkx

        if not graph:
            return {"centralities": np.zeros((0, 3))}
        simple = networkx.Graph()
        simple.add_nodes_from(graph)
        simple.add_edges_from((a, b) for a, b in graph.edges if a != b)
        # NetworkX's sparse solver refuses a graph in several pieces, and its other one is slow.
        adjacency, eigenvector = networkx.to_scipy_sparse_array(simple), np.ones(len(graph))
        for _ in range(200):
            eigenvector += adjacency @ eigenvector
            eigenvector /= np.linalg.norm(eigenvector)
        ranks, cores = (
            networkx.pagerank(graph, tol=1e-10, max_iter=500),
            networkx.core_number(simple),
        )
        return {
            "centralities": np.array(
                [(ranks[n], e, cores[n]) for n, e in zip(graph, eigenvector, strict=True)]
            )
        }

    def transform(self, pairs: Pairs) -> np.ndarray:
        return smaller_and_larger(self.sums("centralities", pairs.texts), pairs)
