"""A result as the page shows it: its counts, and its rows in groups, to search and to sort."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np

from assin_sts.matching.decide.links import DECISIONS, MATCH
from assin_sts.matching.decide.verdicts import UNLABELLED
from assin_sts.matching.labels.doubts import disbelieved
from assin_sts.matching.labels.quality import Quality, audit_sample, audited
from assin_sts.matching.labels.queue import review_queue
from assin_sts.matching.output.outcome import Outcome
from assin_sts.matching.pairs import Pairs
from assin_sts.messages import Wording
from assin_sts.runtime.arrays import distinct, group_max
from assin_sts.runtime.notices import Notice, held_back, notice
from assin_sts.text.normalisation import fold
from assin_sts.web.preview import described
from assin_sts.web.shown import ShownTable
from assin_sts.workflows.dedupe import DedupeResult
from assin_sts.workflows.match import MatchResult

Group = Literal[
    "ask",
    "review",
    "match",
    "none",
    "labelled",
    "contradicted",
    "disbelieved",
    "audit",
    "changed",
    "all",
]
_BINS = 20
# The page shows these facts in its own way, or they change with each label.
_NOT_SHOWN = {
    *(
        "match_tally",
        "dedupe_tally",
        "dedupe_review",
        "comparing",
        "columns_chosen",
        "job_options_used",
        "job_sources",
    ),
    *(
        "estimated_precision",
        "precision_unknown",
        "labels_contradict",
        "labels_in_a_chain",
        "labels_disbelieved",
        "settled_totals",
        "totals_leave_out",
    ),
}
_FEWEST_AUDITED = 10  # answers, before their interval is shown


@dataclass
class Review:
    result: MatchResult | DedupeResult
    token: str
    changes: int  # the job's count of changes that the result includes
    notices: list[Notice]
    changed: list[int] | None = None  # the rows that the last run changed
    tables: tuple[ShownTable, ...] = ()
    audited: Pairs | None = None  # a random sample of the last run's matches

    def __post_init__(self) -> None:
        sides = self.outcome.tables[: 2 - self.outcome.schema.is_one_table]
        self.tables = self.tables or tuple(map(ShownTable, sides))
        if self.audited is None:
            links = self.outcome.links
            self.audited = links.pairs.take(audit_sample(links, self.outcome.schema.is_one_table))

    @property
    def outcome(self) -> Outcome:
        return self.result.outcome

    def with_result(self, result: MatchResult | DedupeResult, changes: int) -> "Review":
        return replace(self, result=result, changes=changes)

    @cached_property
    def decisions(self) -> np.ndarray:
        return self.outcome.row_decisions()

    @cached_property
    def starts(self) -> np.ndarray:
        """Each left row's first entry among the links."""
        return np.searchsorted(self.outcome.links.left, np.arange(len(self.decisions) + 1))

    @cached_property
    def _best_scores(self) -> np.ndarray:
        return group_max(self.outcome.links.left, self.outcome.links.score, len(self.decisions))

    @cached_property
    def _groups(self) -> dict[str, np.ndarray]:
        outcome, size = self.outcome, len(self.decisions)
        labelled = distinct(outcome.verdicts.left[~outcome.verdicts.is_example])
        return {
            "ask": outcome.links.left[review_queue(outcome.links, outcome.cluster)],
            **{
                name: np.flatnonzero(self.decisions == decision)
                for decision, name in enumerate(DECISIONS)
            },
            "labelled": labelled[labelled < size],
            "contradicted": outcome.contradicted(),
            "disbelieved": np.array(disbelieved(outcome.links), dtype=int),
            "audit": np.array(
                list(dict.fromkeys(self.audited.left.tolist())) if self.audited else [], dtype=int
            ),
            "all": np.arange(size),
        }

    def rows(self, group: str, search: str = "", order: str = "") -> list[int]:
        """With no `order`, the questions come in the order that teaches most, and other rows in the
        file's.
        """
        rows = (
            np.array(self.changed or [], dtype=int) if group == "changed" else self._groups[group]
        )
        if search.strip():
            found = np.array(self.tables[0].containing(search), dtype=int)
            rows = found[np.isin(found, rows)]
        texts, cluster = self.outcome.rows[0].texts, self.outcome.cluster
        keys = {"row": np.arange(len(self.decisions)), "score": self._best_scores, "group": cluster}
        if (key := order.removeprefix("-")) == "text":
            rows = np.array(sorted(rows.tolist(), key=lambda row: fold(texts[row])), dtype=int)
        elif (values := keys.get(key)) is not None:
            rows = rows[np.argsort(values[rows], kind="stable")]
        return (rows[::-1] if order.startswith("-") else rows).tolist()

    def differences_from(self, earlier: "Review") -> list[int]:
        """The rows whose decision, partners or cluster is another one."""

        def answers(review: Review) -> np.ndarray:
            links, cluster = review.outcome.links, review.outcome.cluster
            partners = np.bincount(
                links.left,
                np.sqrt(links.right + 2) * (links.decision == MATCH),
                len(review.decisions),
            )
            return np.array([review.decisions, partners if cluster is None else cluster])

        return np.flatnonzero(
            ~np.isclose(answers(self), answers(earlier), rtol=0, atol=1e-9).all(axis=0)
        ).tolist()

    def summary(self, wording: Wording) -> dict[str, Any]:
        outcome = self.outcome
        with held_back() as figures:
            if outcome.cluster is not None:
                notice(
                    "dedupe_tally",
                    rows=len(outcome.cluster),
                    clusters=len(distinct(outcome.cluster)),
                )
            replace(outcome, quality=self._audit() or outcome.quality).report()
        return {
            "token": self.token,
            "tally": {group: len(self.rows(group)) for group in get_args(Group)},
            "wasRunAgain": self.changed is not None,
            "figures": [found.worded(wording) for found in figures],
            "plot": self._plot(),
            "headers": [table.header for table in outcome.tables],
            "compared": described(outcome.schema.compared),
            "notices": [
                found.worded(wording)
                for found in self.notices
                if found.message.code not in _NOT_SHOWN
            ],
        }

    def _audit(self) -> Quality | None:
        """From the sample's first matches, up to one with no answer.

        Later ones are no random choice.
        """
        assert self.audited is not None
        verdicts, left = self.outcome.verdicts, self.audited.left
        label = verdicts.of_pairs(left, self.audited.right)[0]
        if self.outcome.cluster is None:
            label[(label == UNLABELLED) & np.isin(left, verdicts.left[verdicts.same])] = 0
        answered = int(np.append(label, UNLABELLED).argmin())
        return (
            audited(label[:answered])
            if answered >= min(_FEWEST_AUDITED, max(len(label), 1))
            else None
        )

    def _plot(self) -> dict[str, Any]:
        """How many rows have their first candidate at each probability."""
        links = self.outcome.links
        best = group_max(links.left, links.probability, len(self.decisions))
        cutoffs = {name: min(one, 1) for name, one in links.cutoffs._asdict().items()}
        return {"counts": np.histogram(best, _BINS, (0, 1))[0].tolist(), **cutoffs}
