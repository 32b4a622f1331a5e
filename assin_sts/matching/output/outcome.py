"""A result with all that is needed to write it."""

from dataclasses import dataclass

import numpy as np

from assin_sts.matching.decide.links import MATCH, NONE, REVIEW, Links
from assin_sts.matching.decide.settlement import Settlement
from assin_sts.matching.decide.verdicts import Verdicts
from assin_sts.matching.labels.doubts import chains, disbelieved
from assin_sts.matching.labels.quality import Quality, Truth
from assin_sts.matching.output.reasons import reasons
from assin_sts.matching.pairs import Pairs
from assin_sts.matching.schema.rows import Rows
from assin_sts.matching.schema.schema import Schema
from assin_sts.runtime.arrays import distinct
from assin_sts.runtime.notices import notice, warn
from assin_sts.tables import Table

_SHOWN = 6


@dataclass(frozen=True, eq=False)
class Outcome:
    """To deduplicate, both tables are one."""

    tables: tuple[Table, Table]
    rows: tuple[Rows, Rows]
    schema: Schema
    pairs: Pairs  # all the candidates, as they were before any label decided them
    verdicts: Verdicts
    links: Links
    quality: Quality
    truth: Truth | None = None
    settlement: Settlement | None = None
    cluster: np.ndarray | None = None
    one_to_one: bool = False

    def reasons(self, language: str, places: np.ndarray) -> list[str]:
        return reasons(self.links, self.schema.comparisons, language, places)

    def row_decisions(self) -> np.ndarray:
        """For each left row.

        In one table, a row that has a duplicate may still have another one to review.
        """
        size = len(self.tables[0].rows)
        if self.cluster is None:
            return self.links.outcomes(size)
        has_duplicate = np.bincount(self.cluster)[self.cluster] > 1
        return np.select(
            [self.links.outcomes(size, REVIEW) == REVIEW, has_duplicate], [REVIEW, MATCH], NONE
        )

    def contradicted(self) -> np.ndarray:
        """The left rows whose labels cannot all hold."""
        left, right, same = self.verdicts[:3]
        if self.cluster is not None:
            return distinct(
                np.array(
                    [row for chain in chains(self.verdicts, len(self.cluster)) for row in chain],
                    int,
                )
            )
        same = same & self.one_to_one
        return distinct(left[same][np.bincount(right[same])[right[same]] > 1])

    def report(self) -> None:
        if self.cluster is not None:
            for chain in chains(self.verdicts, len(self.cluster))[:_SHOWN]:
                warn(
                    "labels_in_a_chain",
                    first=chain[0] + 1,
                    last=chain[-1] + 1,
                    chain=" = ".join(str(row + 1) for row in chain),
                )
        elif len(rows := self.contradicted()):
            warn("labels_contradict", count=len(rows), rows=(rows[:_SHOWN] + 1).tolist())
        if doubted := disbelieved(self.links):
            notice(
                "labels_disbelieved", count=len(doubted), rows=[row + 1 for row in doubted[:_SHOWN]]
            )
        if self.settlement:
            notice(
                "settled_totals",
                **{code: cents / 100 for code, cents in self.settlement.ledger.totals().items()},
            )
            books = self.settlement.books
            if any(unread := [int(side.is_unread.sum()) for side in (books.payments, books.bills)]):
                warn("totals_leave_out", payments=unread[0], bills=unread[1])
        self.quality.report()
