"""Precision and recall of a result: measured against known answers, or as the cautious figure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from assin_sts.errors import AssinError
from assin_sts.matching.decide.links import MATCH, Links
from assin_sts.matching.decide.verdicts import UNLABELLED
from assin_sts.matching.hashes import combined
from assin_sts.matching.labels.answers import AnswerFile
from assin_sts.matching.labels.finding import RowFinder
from assin_sts.matching.labels.labels import Label
from assin_sts.matching.model.caution import precision_at_least
from assin_sts.matching.model.shipped import Coefficients
from assin_sts.messages import Message
from assin_sts.runtime.arrays import codes_of, distinct, group_any, pairs_of
from assin_sts.runtime.notices import Notice, notice, report, warn
from assin_sts.tables import Table

_Z = 1.96
AUDIT = "audit"  # the column that marks a random sample of matches
_AUDITED = 100  # matches in such a sample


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
    """What was measured on today's rows, and the cautious figure if the precision was not."""

    basis: Literal["truth", "audit", "estimate"] = "estimate"
    rows: int = 0  # that the measures rest on
    precision: Share | None = None
    recall: Share | None = None
    at_least: float | None = None

    def figures(self) -> dict[str, float | None]:
        """The measured ones."""
        precision, recall = (
            share.value if share else None for share in (self.precision, self.recall)
        )
        if self.basis != "truth":
            return {
                name: one
                for name, one in (("precision", precision), ("recall", recall))
                if one is not None
            }
        f1 = 2 * precision * recall / (precision + recall) if precision and recall else 0.0
        return {"precision": precision, "recall": recall, "f1": f1}

    def messages(self) -> list[Message]:
        precision, recall = say_share(self.precision), say_share(self.recall)
        if self.basis == "truth":
            return [
                Message("measured_on_truth", rows=self.rows, precision=precision, recall=recall)
            ]
        if self.basis == "audit":
            return [Message("measured_by_audit", rows=self.rows, precision=precision)]
        said = (
            [Message("measured_recall_alone", rows=self.rows, recall=recall)] if self.recall else []
        )
        if self.at_least:
            said.append(Message("estimated_precision", precision=self.at_least))
        elif self.at_least is not None:
            said.append(Message("precision_unknown"))
        return said

    def report(self) -> None:
        for message in self.messages():
            report(Notice(message))


def say_share(share: Share | None) -> Message:
    return Message("share_in_interval", **share._asdict()) if share else Message("share_undefined")


def _codes(pairs: Sequence[tuple[int, int]]) -> np.ndarray:
    return distinct(codes_of(*np.array(pairs, dtype=int).reshape(-1, 2).T))


def _share(part: float, whole: float, size: float | None = None) -> Share | None:
    return Share.of(min(part / whole, 1), whole if size is None else size) if whole else None


@dataclass(frozen=True, eq=False)
class Truth:
    is_known: np.ndarray  # for each left row
    partners: np.ndarray  # for two tables: the codes of the right pairs
    entity: np.ndarray  # for one table: a number for each row
    # Whether the answers can measure the precision. They cannot if they leave out the rows with no
    # partner, or if they are about doubtful rows.
    is_fair: bool = True
    refused: np.ndarray | None = None  # the codes of wrong pairs, if the answers are a reviewer's
    is_audit: bool = False

    @classmethod
    def of_labels(
        cls, labels: Sequence[Label], left: Table, right: Table, is_audit: bool
    ) -> "Truth":
        finders, is_known = (
            (RowFinder(left), RowFinder(right)),
            np.zeros(len(left.rows), dtype=bool),
        )
        pairs: dict[bool, list[tuple[int, int]]] = {True: [], False: []}
        for label in labels:
            own, others = (
                finder.among(finder.with_cells(row), row, ()) if row else []
                for finder, row in zip(finders, (label.left, label.right), strict=True)
            )
            is_known[own] |= left is not right and (label.same or label.right is None)
            pairs[label.same] += product(own, others)
        partners, refused = (_codes(pairs[same]) for same in (True, False))
        entity = -1 - np.arange(len(left.rows))
        return cls(is_known, partners, entity, is_fair=False, refused=refused, is_audit=is_audit)

    @classmethod
    def read(cls, answers: AnswerFile, left: Table, right: Table | None) -> "Truth":
        lefts, rights = RowFinder(left), RowFinder(right or left)
        is_known, entity, numbers = (
            np.zeros(len(left.rows), bool),
            -1 - np.arange(len(left.rows)),
            dict[str, int](),
        )
        pairs, elsewhere, unknown = [], 0, []
        for line, label in enumerate(answers.labels()):
            own = lefts.with_cells(label.left)
            partners = (
                rights.with_cells(label.right, by_key_alone=True) if label.right and own else []
            )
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
                "truth_covers",
                path=answers.table.path,
                rows=int(is_known.sum()),
                of=len(is_known),
                elsewhere=elsewhere,
            )
        is_fair = not right or is_known.all() or len({row for row, _ in pairs}) < is_known.sum()
        return cls(is_known, _codes(pairs), entity, bool(is_fair))

    def judge(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """1 for a right pair, 0 for a wrong one, and NaN where the answers do not say."""
        if (self.entity >= 0).any():
            return np.where(
                self.is_known[left] & self.is_known[right],
                self.entity[left] == self.entity[right],
                np.nan,
            )
        is_right = np.isin(codes := codes_of(left, right), self.partners)
        is_refused = self.refused is not None and np.isin(codes, self.refused)
        return np.where(self.is_known[left] | is_right | is_refused, is_right, np.nan)

    @property
    def with_partner(self) -> np.ndarray:
        """For each left row."""
        if (self.entity >= 0).any():
            _, number, sizes = np.unique(self.entity, return_inverse=True, return_counts=True)
            return np.asarray(sizes[number] > 1)
        return group_any(pairs_of(self.partners)[0], len(self.is_known))

    def of_links(self, links: Links, by_pair: bool = False) -> Quality:
        """Any listed partner is right.

        With `by_pair`, as for a settlement, recall counts each listed pair.
        """
        if self.refused is not None:
            return self._of_review(
                links.left[links.decision == MATCH], links.right[links.decision == MATCH]
            )
        matches = (links.decision == MATCH) & self.is_known[links.left]
        is_right = self.judge(links.left[matches], links.right[matches]) == 1
        found = is_right.sum() if by_pair else len(distinct(links.left[matches][is_right]))
        wanted = len(self.partners) if by_pair else self.with_partner.sum()
        self._warn_of_overlap(links)
        quality = Quality(
            "truth",
            int(self.is_known.sum()),
            _share(is_right.sum(), len(is_right)),
            _share(found, wanted),
        )
        return quality if self.is_fair else replace(quality, basis="estimate", precision=None)

    def _of_review(self, left: np.ndarray, right: np.ndarray) -> Quality:
        is_right = self.judge(left, right)
        if self.is_audit or not np.isnan(is_right).any():
            return audited(is_right[~np.isnan(is_right)])
        warn("answers_are_no_sample")
        return Quality()

    def of_clusters(self, cluster: np.ndarray, links: Links) -> Quality:
        """Over pairs of rows.

        The pairs of one cluster are not independent, so the intervals count its rows.
        """

        def counts(groups: np.ndarray) -> tuple[int, int]:
            sizes = np.unique(groups[self.is_known], return_counts=True)[1]
            return int(sizes @ (sizes - 1) // 2), int((sizes - 1).sum())

        if self.refused is not None:
            inside = cluster[links.left] == cluster[links.right]
            return self._of_review(links.left[inside], links.right[inside])
        both = counts(codes_of(cluster, self.entity & 0xFFFFFFFF))[0]
        self._warn_of_overlap(links)
        return Quality(
            "truth",
            int(self.is_known.sum()),
            _share(both, *counts(cluster)),
            _share(both, *counts(self.entity)),
        )

    def _warn_of_overlap(self, links: Links) -> None:
        if rows := int(self.is_known[distinct(links.left[links.label != UNLABELLED])].sum()):
            warn("truth_has_labelled_rows", rows=rows)


def audit_sample(links: Links, is_one_table: bool) -> np.ndarray:
    """Places among the links: matches that no label decides, in a random order.

    Each pair comes once.
    """
    matches = np.flatnonzero((links.decision == MATCH) & (links.label == UNLABELLED))
    ends = np.array([links.left[matches], links.right[matches]])
    keys = combined(*(np.sort(ends, axis=0) if is_one_table else ends))
    return np.asarray(
        matches[np.unique(combined(keys, len(matches)), return_index=True)[1][:_AUDITED]]
    )


def audited(is_right: np.ndarray) -> Quality:
    """From the answers about a random sample of the matches."""
    return (
        Quality("audit", len(is_right), _share(is_right.sum(), len(is_right)))
        if len(is_right)
        else Quality()
    )


def with_estimate(quality: Quality, links: Links, caution: Coefficients | None) -> Quality:
    """It is about the matches that no label decides."""
    matches, others = links.free_firsts()
    if quality.basis != "estimate" or caution is None or not len(matches):
        return quality
    return replace(quality, at_least=float(precision_at_least(matches, others, caution)[-1]))
