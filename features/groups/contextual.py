"""An untuned sentence encoder's similarity."""

import numpy as np

from assin_sts.features.base import FeatureGroup
from assin_sts.text.pairs import Pairs


class Contextual(FeatureGroup):
    name = "contextual"
    columns = (
        "encoder_cosine",
        *(
            f"encoder_{layer}_{side}"
            for layer in ("low", "middle", "top")
            for side in ("min", "max")
        ),
    )
    description = (
        "a sentence encoder's cosine, and how well its token vectors align at three layers"
    )
    needs = ("encoder",)

    def transform(self, pairs: Pairs) -> np.ndarray:
        return self._provider.encoder.similarities(pairs)
