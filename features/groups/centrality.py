"""The degree centrality of de Souza et al. (2020)."""

from typing import Any

import numpy as np

from assin_sts.features.base import State, smaller_and_larger
from assin_sts.features.graph import GraphGroup
from assin_sts.text.pairs import Pairs


class Centrality(GraphGroup):
    name = "centrality"
    columns = ("degree_min", "degree_max")
    description = "each text's sum of degrees in the token graph"

    def describe(self, graph: Any) -> State:
        return {"degrees": np.array([degree for _, degree in graph.degree], dtype=np.int32)}

    def transform(self, pairs: Pairs) -> np.ndarray:
        return smaller_and_larger(self.sums("degrees", pairs.texts), pairs)
