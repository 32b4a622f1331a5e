"""Precision and recall of a result: measured against known answers, or as the cautious figure."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from assin_sts.errors import AssinError
from assin_sts.matching.decide.links import MATCH, Links
from assin_sts.matching.decide.verdicts import UNLABELLED
from assin_sts.matching.labels.answers import AnswerFile
from assin_sts.matching.labels.finding import RowFinder
from assin_sts.matching.model.caution import precision_at_least
from assin_sts.matching.model.shipped import Coefficients
from assin_sts.messages import Message
from assin_sts.runtime.arrays import codes_of, distinct, group_any, opens_group, pairs_of
from assin_sts.runtime.notices import notice, warn
from assin_sts.tables import Table

_Z = 1.96


class Share(NamedTuple):
    """With its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, value: float, size: float) -> "Share":
        """By Wilson's method."""
        weight = _Z**2 / max(size, 1e-9)
        middle = (value + weight / 2) / (1 + weight)
        reach = np.sqrt(max(weight * value * (1 - value), 0) + weight**2 / 4) / (1 + weight)
        return cls(float(value), float(max(middle - reach, 0)), float(min(middle + reach, 1)))


@dataclass(frozen=True)
class Quality:
    basis: Literal["truth", "audit", "guess"]
    rows: int  # that the figures rest on
    precision: Share | None  # None if there are no matches
    recall: Share | None

    @property
    def f1(self) -> float:
        precision, recall = (share.value if share else 0 for share in (self.precision, self.recall))
        return 2 * precision * recall / (precision + recall) if precision + recall else 0.0

    def figures(self) -> dict[str, float | None]:
        shares = {"precision": self.precision, "recall": self.recall}
        return {name: share.value if share else None for name, share in shares.items()} | {"f1": self.f1}

    def report(self) -> None:
        if self.basis == "guess" and self.precision:
            notice("estimated_precision", precision=self.precision.value)
        elif self.basis != "guess":
            shares = {
                name: say_share(share) for name, share in (("precision", self.precision), ("recall", self.recall))
            }
            notice("measured_on_truth", rows=self.rows, **shares)


def say_share(share: Share | None) -> Message:
    return Message("share_in_interval", **share._asdict()) if share else Message("share_undefined")


def _share(part: float, whole: float, size: float | None = None) -> Share | None:
    return Share.of(min(part / whole, 1), whole if size is None else size) if whole else None


@dataclass(frozen=True, eq=False)
class Truth:
    is_known: np.ndarray  # for each left row
    partners: np.ndarray  # for two tables: the codes of the right pairs
    entity: np.ndarray  # for one table: a number for each row

    @classmethod
    def read(cls, answers: AnswerFile, left: Table, right: Table | None) -> "Truth":
        lefts, rights = RowFinder(left), RowFinder(right or left)
        is_known, entity, numbers = np.zeros(len(left.rows), bool), -1 - np.arange(len(left.rows)), dict[str, int]()
        pairs, elsewhere, unknown = [], 0, []
        for line, label in enumerate(answers.labels()):
            own = lefts.with_cells(label.left)
            partners = rights.with_cells(label.right, by_key_alone=True) if label.right and own else []
            elsewhere += not own
            if own and label.right and not partners:
                unknown.append(line)
                continue
            is_known[own] = True
            pairs += [(i, j) for i in own for j in partners]
            if label.entity:
                entity[own] = numbers.setdefault(label.entity, len(numbers))
        answers.report("answers_without_right", unknown)
        if not is_known.any():
            raise AssinError("truth_names_no_row", path=answers.table.path, left=left.path)
        if elsewhere or not is_known.all():
            notice(
                "truth_covers", path=answers.table.path, rows=int(is_known.sum()), of=len(is_known), elsewhere=elsewhere
            )
        return cls(is_known, distinct(codes_of(*np.array(pairs, dtype=int).reshape(-1, 2).T)), entity)

    def judge(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """1 for a right pair, 0 for a wrong one, and NaN where the answers do not say."""
        if (self.entity >= 0).any():
            return np.where(self.is_known[left] & self.is_known[right], self.entity[left] == self.entity[right], np.nan)
        return np.where(self.is_known[left], np.isin(codes_of(left, right), self.partners), np.nan)

    @property
    def with_partner(self) -> np.ndarray:
        """For each left row."""
        if (self.entity >= 0).any():
            _, number, sizes = np.unique(self.entity, return_inverse=True, return_counts=True)
            return np.asarray(sizes[number] > 1)
        return group_any(pairs_of(self.partners)[0], len(self.is_known))

    def of_links(self, links: Links, by_pair: bool = False) -> Quality:
        """Any listed partner is right. With `by_pair`, as for a settlement, recall counts each listed pair."""
        matches = (links.decision == MATCH) & self.is_known[links.left]
        is_right = self.judge(links.left[matches], links.right[matches]) == 1
        found = is_right.sum() if by_pair else len(distinct(links.left[matches][is_right]))
        wanted = len(self.partners) if by_pair else self.with_partner.sum()
        self._warn_of_overlap(links)
        return Quality("truth", int(self.is_known.sum()), _share(is_right.sum(), len(is_right)), _share(found, wanted))

    def of_clusters(self, cluster: np.ndarray, links: Links | None) -> Quality:
        """Over pairs of rows. The pairs of one cluster are not independent, so the intervals count its rows."""

        def counts(groups: np.ndarray) -> tuple[int, int]:
            sizes = np.unique(groups[self.is_known], return_counts=True)[1]
            return int(sizes @ (sizes - 1) // 2), int((sizes - 1).sum())

        both = counts(codes_of(cluster, self.entity & 0xFFFFFFFF))[0]
        if links:
            self._warn_of_overlap(links)
        return Quality(
            "truth", int(self.is_known.sum()), _share(both, *counts(cluster)), _share(both, *counts(self.entity))
        )

    def _warn_of_overlap(self, links: Links) -> None:
        if rows := int(self.is_known[distinct(links.left[links.label != UNLABELLED])].sum()):
            warn("truth_has_labelled_rows", rows=rows)


def estimated(links: Links, caution: Coefficients | None) -> Quality | None:
    """About the matches that no label decides. In one table, a row's match is its nearest duplicate."""
    if caution is None:
        return None
    is_free = opens_group(links.left) & (links.label == UNLABELLED)
    is_match = links.decision == MATCH
    matches = np.sort(links.probability[is_free & is_match])[::-1]
    if not len(matches):
        return Quality("guess", 0, None, None)
    least = float(precision_at_least(matches, links.probability[is_free & ~is_match], caution)[-1])
    return Quality("guess", 0, Share(least, least, 1), None)
