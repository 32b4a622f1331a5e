"""What labels say about pairs of the rows at hand."""

from typing import Any, NamedTuple

import numpy as np

from assin_sts.matching.pairs import IMPOSSIBLE, MISSING, TEXT, Pairs
from assin_sts.runtime.arrays import codes_of, look_up

UNLABELLED = MISSING
NO_PARTNER = 0xFFFFFFFF  # in place of a right row


class Verdicts(NamedTuple):
    """Labelled pairs of rows, sorted."""

    left: np.ndarray
    right: np.ndarray
    same: np.ndarray
    is_example: np.ndarray
    sources: list[Any]  # the labels

    @classmethod
    def of(cls, labels: dict[tuple[int, int], Any]) -> "Verdicts":
        sources = [labels[pair] for pair in sorted(labels)]
        left, right = np.array(sorted(labels), dtype=int).reshape(-1, 2).T
        same = np.array([label.same for label in sources], dtype=bool)
        is_example = np.array([label.is_example for label in sources], dtype=bool)
        return cls(left, right, same, is_example, sources)

    def added_to(self, pairs: Pairs) -> Pairs:
        """With every labelled pair, and with the columns "label" and "is_example"."""
        is_new = self.right != NO_PARTNER
        if is_new.any():
            is_new &= ~np.isin(codes_of(self.left, self.right), pairs.codes)
            unfound = {TEXT: np.full(is_new.sum(), IMPOSSIBLE)}
            added = Pairs(self.left[is_new], self.right[is_new], contributions=unfound)
            pairs = Pairs.joined([pairs, added])
        label, is_example = self.of_pairs(pairs.left, pairs.right)
        return pairs.with_columns({"label": label, "is_example": is_example})

    def refuses(self, pairs: Pairs) -> np.ndarray:
        """Which of these pairs a label names as different."""
        return np.isin(pairs.codes, codes_of(self.left, self.right)[~self.same])

    def of_pairs(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's label, which is 1, 0 or `UNLABELLED`; and whether an example gave it."""
        known = codes_of(self.left, self.right)
        places = look_up(known, codes_of(left, right))
        places = np.where(places < 0, look_up(known, codes_of(left, np.array(NO_PARTNER))), places)
        label = np.append(self.same, UNLABELLED).astype(np.int8)
        return label[places], np.append(self.is_example, False)[places]
