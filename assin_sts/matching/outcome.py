"""A ranking with what the matcher knows about each of its entries."""

from dataclasses import dataclass

import numpy as np

from assin_sts.matching.ranking import MATCH, Cutoffs, Ranking
from assin_sts.matching.reasons import Reasons
from assin_sts.runtime.notices import notice


@dataclass(frozen=True)
class Outcome:
    """Each array has a value for each entry of the ranking. A model gives no probability and no reasons."""

    ranking: Ranking
    mark: np.ndarray  # 1, 0 or `UNMARKED`
    cutoffs: Cutoffs
    probability: np.ndarray | None = None
    evidence: Reasons | None = None
    pair: np.ndarray | None = None  # the entry's place in `evidence`

    def reasons(self, language: str = "en", entries: np.ndarray | slice = slice(None)) -> list[str]:
        if self.evidence is None or self.pair is None:
            return [""] * len(self.mark[entries])
        return self.evidence.say(self.pair[entries], language)

    @property
    def estimated_precision(self) -> float | None:
        """The mean probability of the matches."""
        matches = self.ranking.decision == MATCH
        return float(self.probability[matches].mean()) if self.probability is not None and matches.any() else None

    def report_precision(self) -> None:
        if self.estimated_precision is not None:
            notice("estimated_precision", precision=self.estimated_precision)
