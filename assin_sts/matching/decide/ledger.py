"""The money of a settlement: which payment goes to which of one payer's bills.

All amounts are whole cents.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from assin_sts.matching.decide.explanations import Case, Explanation, Way, weighed
from assin_sts.messages import Message

# Odds against all the other explanations.
_CLEARLY_AHEAD = 6  # from which one is booked
_WORTH_SHOWING = 0.03
_SHOWN = 3  # explanations of a doubtful payment


class Claim(NamedTuple):
    """A payment whose payer is known."""

    payment: int
    bills: np.ndarray  # those that it may pay, the oldest first
    is_named: np.ndarray  # for each of them, whether the payment or a label names it
    confirmed: Sequence[int] = ()  # bills that a label gives it
    is_by_alias: bool = False  # whether only past answers name the payer


class Entry(NamedTuple):
    """What is said about one payment and one bill."""

    note: Message
    evidence: dict[str, float]


def _is_clear(claim: Claim, best: Explanation) -> bool:
    # A learned name may be that of a payment processor, so the amount must confirm it.
    is_unconfirmed = claim.is_by_alias and best.way is Way.PART
    return best.odds >= _CLEARLY_AHEAD and best.way is not Way.AGAIN and not is_unconfirmed


@dataclass
class Ledger:
    """Each array has a value for each payment or for each bill.

    Money that goes back is negative.
    """

    paid: np.ndarray  # 0 for a line that is no payment
    billed: np.ndarray
    days: tuple[np.ndarray, np.ndarray]
    tolerance: Callable[[np.ndarray], np.ndarray]
    settled: dict[tuple[int, int], int] = field(default_factory=dict)
    # Also for the pairs to review.
    entries: dict[tuple[int, int], Entry] = field(default_factory=dict)
    returned: dict[int, Message] = field(default_factory=dict)  # by payment

    def __post_init__(self) -> None:
        self.unused, self.balance = self.paid.copy(), self.billed.copy()
        # Interest is positive, and a fee or a discount negative.
        self.difference = np.zeros_like(self.billed)
        # The amount of the payment that closed each bill.
        self._closed_by = np.zeros_like(self.billed)
        self._explained: set[int] = set()
        self._paid_by: dict[int, list[int]] = {}

    def totals(self) -> dict[str, int]:
        """Received is settled plus unexplained.

        Billed is settled, plus fees and discounts, plus still open.
        """
        # Other debits are no business of these bills.
        is_counted = (self.paid > 0) | (self.unused != self.paid)
        interest = int(self.difference[self.difference * self.billed > 0].sum())
        return {
            "total_received": int(self.paid[is_counted].sum()),
            "total_settled": sum(self.settled.values()),
            "total_unexplained": int(self.unused[is_counted].sum()) + interest,
            "total_interest": interest,
            "total_billed": int(self.billed.sum()),
            "total_fees": interest - int(self.difference.sum()),
            "total_open": int(self.balance.sum()),
        }

    def settle(self, claims: list[Claim], progress: Callable[[int], object]) -> None:
        """One payer's payments, in the order of their dates.

        Labels come first.
        """
        self._settle([claim for claim in claims if claim.confirmed], progress)
        self._settle([claim for claim in claims if not claim.confirmed], progress)

    def _settle(self, claims: list[Claim], progress: Callable[[int], object]) -> None:
        """Equal amounts are booked first, so that no vaguer explanation takes their bills."""
        for claim in claims:
            if self._is_open(claim):
                case = self._case(claim)
                if exact := case.exact():
                    self._choose(claim, [*exact, *self._inexact(claim, case)], only=Way.ONE_BILL)
        progress(len(claims) - len(waiting := list(filter(self._is_open, claims))))
        # One booking can end the doubt about another, so the doubtful ones are tried again.
        doubts: dict[int, list[Explanation]] = {}
        while waiting:
            for number, claim in enumerate(waiting):
                if self._is_open(claim):
                    progress(claim.payment not in doubts)
                    doubts[claim.payment] = self._choose(
                        claim, self._explanations(claim, waiting[number + 1 :])
                    )
            if all(map(self._is_open, waiting)):
                break
            waiting = list(filter(self._is_open, waiting))
        for claim in waiting:
            if claim.confirmed:
                self._book(
                    claim.payment,
                    Explanation(
                        Way.PART, claim.bills[np.isin(claim.bills, claim.confirmed)].tolist(), {}
                    ),
                )
            elif self.paid[claim.payment] > 0:
                self._ask(claim, doubts[claim.payment])

    def _explanations(self, claim: Claim, later: list[Claim]) -> list[Explanation]:
        case, sign = self._case(claim), np.sign(self.paid[claim.payment])
        amounts = {
            one.payment: int(sign * self.paid[one.payment]) for one in filter(self._is_open, later)
        }
        others = {payment: amount for payment, amount in amounts.items() if amount > 0}
        found = case.exact() or [*case.sums(), *case.instalments(others)]
        return [*found, *self._inexact(claim, case)]

    def _is_open(self, claim: Claim) -> bool:
        return bool(self.paid[claim.payment]) and claim.payment not in self._explained

    def take_back(self, payment: int, back: int) -> None:
        """A payment that is sent back whole never reaches its bill."""
        self.paid[[payment, back]] = self.unused[[payment, back]] = 0
        self.returned[payment] = Message("was_returned", row=back + 1)
        self.returned[back] = Message("returns_payment", row=payment + 1)

    def _case(self, claim: Claim) -> Case:
        amount, bills = int(self.paid[claim.payment]), claim.bills
        balance = self.balance[bills] * np.sign(amount)
        return Case(
            amount=abs(amount),
            bills=bills,
            balance=balance,
            tolerance=self.tolerance(np.maximum(balance, abs(amount))),
            days_late=self.days[0][claim.payment] - self.days[1][bills],
            is_named=claim.is_named,
            paid_before=self._closed_by[bills] * np.sign(amount),
        )

    def _inexact(self, claim: Claim, case: Case) -> list[Explanation]:
        return case.inexact(np.abs(self.billed[claim.bills]))

    def _choose(
        self, claim: Claim, found: list[Explanation], only: Way | None = None
    ) -> list[Explanation]:
        """Book the best explanation if it is clearly ahead. Give those that are worth showing."""
        if confirmed := set(claim.confirmed):
            found = [
                one for one in found if set(one.bills) >= confirmed and one.way is not Way.AGAIN
            ]
        ranked = weighed(found)
        if ranked and only in (None, ranked[0].way) and (confirmed or _is_clear(claim, ranked[0])):
            self._book(claim.payment, ranked[0])
        worth_showing = [one for one in ranked if one.odds > _WORTH_SHOWING]
        return (worth_showing or ranked)[:_SHOWN]

    def _book(self, payment: int, explanation: Explanation) -> None:
        """Credit notes are used first, and then the oldest bill is paid."""
        way, bills, payments = explanation.way, explanation.bills, [payment, *explanation.others]
        sign = int(np.sign(self.paid[payment]))
        total, owed = int(self.unused[payments].sum()), int(self.balance[bills].sum())
        note = self._note(explanation, payments)
        for one in payments:
            for bill in sorted(bills, key=lambda bill: self.balance[bill] * sign > 0):
                share = sign * int(min(sign * self.unused[one], sign * self.balance[bill]))
                self.settled[one, bill] = share
                self.unused[one] -= share
                self.balance[bill] -= share
                self.entries[one, bill] = Entry(note, explanation.evidence)
                self._paid_by.setdefault(bill, []).append(one)
        if way is not Way.PART:
            self.unused[payments], self.balance[bills] = 0, 0
            self.difference[bills[-1]] += total - owed
            self._closed_by[bills[-1]] = total
        self._explained.update(payments)

    def _ask(self, claim: Claim, explanations: list[Explanation]) -> None:
        for one in explanations:
            note = self._note(one, [claim.payment, *one.others])
            note = note if one.way is Way.AGAIN else Message("one_reading", note=note)
            for bill in one.bills:
                self.entries.setdefault((claim.payment, bill), Entry(note, one.evidence))
        if not explanations:
            is_open = self.balance[claim.bills] > 0
            note = Message("no_sum" if is_open.any() else "bill_is_paid")
            for bill in claim.bills[is_open][:_SHOWN].tolist() or claim.bills[-1:].tolist():
                self.entries[claim.payment, bill] = Entry(note, {})

    def _note(self, explanation: Explanation, payments: list[int]) -> Message:
        way, bills = explanation.way, explanation.bills
        if way is Way.AGAIN:
            return Message("paid_before", payments=[one + 1 for one in self._paid_by[bills[0]]])
        total, owed = abs(int(self.unused[payments].sum())), abs(int(self.balance[bills].sum()))
        rows = {
            "bills": [bill + 1 for bill in sorted(bills)],
            "payments": [one + 1 for one in payments],
        }
        if way is Way.PART and total != owed:
            return Message(
                "leaves_balance" if total < owed else "leaves_rest",
                **rows,
                rest=abs(total - owed) / 100,
            )
        code = "settles_several" if len(bills) > 1 else "settles_one"
        if len(payments) > 1:
            code = "settles_together"
        note = Message(code, **rows, total=owed / 100)
        if total == owed:
            return note
        return Message(
            "with_interest" if way is Way.LATE else "with_difference",
            note=note,
            difference=(total - owed) / 100,
        )
