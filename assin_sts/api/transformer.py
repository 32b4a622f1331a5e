"""The feature groups as a scikit-learn transformer."""

import os
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from assin_sts.api.frames import as_frame, as_table
from assin_sts.corpora.pair_files import Layout, read_pairs, within_limit
from assin_sts.embeddings.sources import open_provider
from assin_sts.errors import AssinError
from assin_sts.features.feature_set import (
    FeatureSet,
    compute,
    compute_out_of_fold,
    fit_group,
    join_columns,
    needs_folds,
    warn_if_asymmetric,
)
from assin_sts.features.registry import Features, parse_groups
from assin_sts.text.pairs import Pairs


def _pairs(values: Any) -> Pairs:
    table = as_table(as_frame(values, "X", ["text_a", "text_b"]), "X")
    if len(table.header) != 2:
        return read_pairs(table, Layout())[1]
    return Pairs.of(within_limit(table, table.cells(0)), within_limit(table, table.cells(1)))


class PairFeatures(TransformerMixin, BaseEstimator):
    """Turns pairs of texts into a row of features each.

    `X` is a list of pairs, an array or DataFrame of two columns, or a DataFrame that has `text_a`
    and `text_b`. As with `TargetEncoder`, `fit_transform` differs from `fit` and then `transform`:
    it gives the values that come from the token graph or from self-trained vectors out of fold, so
    that training rows look like new ones.
    """

    def __init__(
        self,
        features: Features = "paper",
        *,
        embeddings: str | os.PathLike[str] | None = None,
        encoder: str | os.PathLike[str] | None = None,
        seed: int = 0,
    ) -> None:
        self.features, self.embeddings, self.encoder, self.seed = (
            features,
            embeddings,
            encoder,
            seed,
        )

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit(_pairs(X))
        return self

    def _fit(self, pairs: Pairs) -> FeatureSet:
        texts = sorted(filter(None, pairs.texts))
        if not texts:
            raise AssinError("nothing_to_fit")
        names = parse_groups(self.features)
        embeddings, encoder = (name and os.fspath(name) for name in (self.embeddings, self.encoder))
        self._fitted = FeatureSet(
            names, open_provider(embeddings or None, encoder or None, texts=texts, seed=self.seed)
        )
        for group in self._fitted.groups:
            fit_group(group, texts)
            warn_if_asymmetric(group, pairs)
        return self._fitted

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self._fitted.transform(_pairs(X))

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        pairs = _pairs(X)
        features = self._fit(pairs)
        folded = [group for group in features.groups if needs_folds(group)]
        blocks = dict(
            zip(folded, compute_out_of_fold(folded, pairs, features.provider), strict=True)
        )
        return join_columns(
            [blocks[g] if g in blocks else compute(g, pairs) for g in features.groups], len(pairs)
        )

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self._fitted.columns, dtype=object)
