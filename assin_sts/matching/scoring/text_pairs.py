"""What the texts say about pairs of records: directly, and through the examples that resemble the left text."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from assin_sts.matching.arrays import take
from assin_sts.matching.blocking.text_index import TextIndex
from assin_sts.matching.scoring.memory import RECALLED_FEATURES, UNKNOWN, Recalled
from assin_sts.matching.scoring.network import softmax
from assin_sts.matching.scoring.rating import RatedPairs
from assin_sts.matching.scoring.text_scorer import TextScorer
from assin_sts.matching.tokens import Texts
from assin_sts.runtime.arrays import codes_of, look_up


class TextPairs(NamedTuple):
    """Each array has a value for each pair of records. The pairs are sorted."""

    rated: RatedPairs
    probability: np.ndarray
    alias_gain: np.ndarray  # what an example with nearly the same text adds to the log odds
    recalled: np.ndarray  # the features that the examples give, or zeros

    @classmethod
    def of(
        cls, rated: RatedPairs, records: np.ndarray, is_self_join: bool, recalled: Recalled | None = None
    ) -> "TextPairs":
        """`records` has the number, in its table, of each left record that was rated."""
        rated = take(rated, np.argsort(codes_of(rated.left, rated.right)))
        direct = rated.same if is_self_join else rated.partner
        combined, features = direct, np.zeros((len(direct), RECALLED_FEATURES))
        if recalled:
            places = look_up(codes_of(recalled.left, recalled.right), codes_of(rated.left, rated.right))
            combined = np.logaddexp(direct, np.append(recalled.alias, UNKNOWN)[places])
            features = np.pad(recalled.features, ((0, 1), (0, 0)))[places]
        probability = expit(combined) if is_self_join else softmax(combined, rated.left)
        return cls(rated._replace(left=records[rated.left]), probability, combined - direct, features)


def rate_records(
    scorer: TextScorer,
    index: TextIndex,
    texts: Texts,
    records: np.ndarray,
    recalled: Recalled | None,
    for_learning: bool,
    removed: np.ndarray | None = None,
) -> TextPairs:
    """`removed` has, for each record, a right record that it is rated without."""
    is_self_join = scorer.settings.is_self_join
    search = scorer.search(index, texts, records if is_self_join else removed)
    rated = scorer.rate(search, search.find(), recalled and (recalled.left, recalled.right), for_learning)
    return TextPairs.of(rated, records, is_self_join, recalled)
