"""The money of a settlement: which payment goes to which of one payer's bills. All amounts are whole cents."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from assin_sts.matching.decide.sums import find_sums
from assin_sts.messages import Message

_FEW_BILLS = 6  # among more, some set nearly always comes within the tolerance
_SHOWN = 3  # bills that a doubtful payment names


class Claim(NamedTuple):
    """A payment whose payer is known."""

    payment: int
    bills: list[int]  # those that it may pay, the oldest first
    named: list[int]  # those of them whose number it gives


@dataclass
class Ledger:
    """Each array has a value for each payment or for each bill."""

    paid: np.ndarray  # 0 for a line that can pay no bill
    billed: np.ndarray
    tolerance: Callable[[int], int]
    unused: np.ndarray = field(init=False)
    balance: np.ndarray = field(init=False)
    difference: np.ndarray = field(init=False)  # by bill: interest is positive, and a fee or a discount is negative
    settled: dict[tuple[int, int], int] = field(default_factory=dict)
    notes: dict[tuple[int, int], Message] = field(default_factory=dict)  # also for the pairs to review

    def __post_init__(self) -> None:
        self.unused, self.balance, self.difference = self.paid.copy(), self.billed.copy(), np.zeros_like(self.billed)

    def pay(self, payments: list[int], bills: list[int]) -> None:
        """The oldest bill is paid first. A rest that is within the tolerance closes the last one."""
        total, owed = int(self.unused[payments].sum()), int(self.balance[bills].sum())
        is_closed = abs(total - owed) <= self.tolerance(max(total, owed)) and owed > 0
        for payment in payments:
            for bill in bills:
                share = int(min(self.unused[payment], self.balance[bill]))
                self.settled[payment, bill] = self.settled.get((payment, bill), 0) + share
                self.unused[payment] -= share
                self.balance[bill] -= share
        if is_closed:
            self.unused[payments], self.balance[bills] = 0, 0
            self.difference[bills[-1]] += total - owed
        rows = {"bills": [bill + 1 for bill in bills], "payments": [payment + 1 for payment in payments]}
        code = "settles_several" if len(bills) > 1 else "settles_together" if len(payments) > 1 else "settles_one"
        note = Message(code, **rows, total=owed / 100)
        if is_closed and total != owed:
            note = Message("with_difference", note=note, difference=(total - owed) / 100)
        elif total != owed:
            note = Message("leaves_balance" if total < owed else "leaves_rest", **rows, rest=abs(total - owed) / 100)
        self.notes |= {(payment, bill): note for payment in payments for bill in bills}

    def totals(self) -> dict[str, int]:
        """Received is settled plus unexplained. Billed is settled, plus fees and discounts, plus still open."""
        interest, settled = int(self.difference.clip(0).sum()), sum(self.settled.values())
        return {
            "total_received": int(self.paid.sum()),
            "total_settled": settled,
            "total_unexplained": int(self.unused.sum()) + interest,
            "total_interest": interest,
            "total_billed": int(self.billed.sum()),
            "total_fees": int(-self.difference.clip(max=0).sum()),
            "total_open": int(self.balance.sum()),
        }

    def settle(self, claims: list[Claim]) -> None:
        """One payer's payments, in the order of their dates. Each step explains less surely than the one before."""
        for step in (self._named, self._equal, self._sum, self._instalment, self._close, self._repeat, self._part):
            for claim in claims:
                if self._is_open(claim):
                    step(claim, claims)

    def _is_open(self, claim: Claim) -> bool:
        return bool(self.unused[claim.payment]) and not any((claim.payment, bill) in self.notes for bill in claim.bills)

    def _open_bills(self, claim: Claim) -> list[int]:
        return [bill for bill in claim.named or claim.bills if self.balance[bill]]

    def _doubt(self, claim: Claim, bills: list[int], note: Message) -> None:
        self.notes |= {(claim.payment, bill): note for bill in bills}

    def _named(self, claim: Claim, claims: list[Claim]) -> None:
        for step in (self._equal, self._close) if claim.named else ():
            if self._is_open(claim):
                step(claim, claims)

    def _equal(self, claim: Claim, _: list[Claim]) -> None:
        if equal := [bill for bill in self._open_bills(claim) if self.balance[bill] == self.unused[claim.payment]]:
            self.pay([claim.payment], equal[:1])

    def _sum(self, claim: Claim, _: list[Claim]) -> None:
        bills, amount = np.array(self._open_bills(claim), dtype=int), int(self.unused[claim.payment])
        sets, is_sure = find_sums(self.balance[bills], amount, amount)
        oldest = np.flatnonzero(self.balance[bills].cumsum() == amount)
        if is_sure or (not sets and len(oldest)):
            self.pay([claim.payment], (bills[sets[0]] if sets else bills[: oldest[0] + 1]).tolist())
        elif sets and not self._repeated(claim):
            ways = [Message("sum_of_rows", bills=(bills[one] + 1).tolist()) for one in sets]
            self._doubt(claim, bills[np.unique(np.concatenate(sets))].tolist(), Message("several_sums", ways=ways))

    def _instalment(self, claim: Claim, claims: list[Claim]) -> None:
        for bill in self._open_bills(claim):
            others = [
                one for one in claims if one is not claim and self._is_open(one) and bill in (one.named or one.bills)
            ]
            amounts = self.unused[[claim.payment, *(one.payment for one in others)]]
            if amounts[0] < self.balance[bill] <= amounts.sum():
                sets, is_sure = find_sums(amounts, *[int(self.balance[bill])] * 2)
                if is_sure and sets[0][0] == 0:
                    return self.pay([[claim, *others][place].payment for place in sets[0]], [bill])
        return None

    def _close(self, claim: Claim, _: list[Claim]) -> None:
        """A fee or interest. A payment that repeats another one exactly is more likely a second payment."""
        bills, amount = self._open_bills(claim), int(self.unused[claim.payment])
        near = [b for b in bills if abs(amount - self.balance[b]) <= self.tolerance(max(amount, int(self.balance[b])))]
        if self._repeated(claim) and not set(self.billed[near]) & set(self.billed[self._repeated(claim)]):
            return
        if len(set(self.balance[near].tolist())) > 1:
            self._doubt(claim, near[:_SHOWN], Message("several_close"))
        elif near:
            self.pay([claim.payment], near[:1])
        elif len(bills) <= _FEW_BILLS:
            sets = find_sums(self.balance[bills], amount - self.tolerance(amount), amount + self.tolerance(amount)).sets
            if len(sets) == 1:
                self.pay([claim.payment], [bills[place] for place in sets[0]])

    def _repeated(self, claim: Claim) -> list[int]:
        """The closed bills that this payment would pay again."""
        amount = self.paid[claim.payment]
        closed = [bill for bill in claim.named or claim.bills if not self.balance[bill]]
        return [bill for bill in closed if amount in (self.billed[bill], self.billed[bill] + self.difference[bill])]

    def _repeat(self, claim: Claim, claims: list[Claim]) -> None:
        twins = [one.payment for one in claims if self.paid[one.payment] == self.paid[claim.payment]]
        again = [b for b in claim.bills if not self.balance[b] and any((twin, b) in self.settled for twin in twins)]
        if bills := self._repeated(claim)[-1:] or again[-1:]:
            earlier = [one.payment + 1 for one in claims if (one.payment, bills[0]) in self.settled]
            self._doubt(claim, bills, Message("paid_before", payments=earlier) if earlier else Message("bill_is_paid"))

    def _part(self, claim: Claim, _: list[Claim]) -> None:
        bills = self._open_bills(claim)
        larger = [bill for bill in bills if self.balance[bill] > self.unused[claim.payment]]
        started = [bill for bill in larger if self.balance[bill] < self.billed[bill]]
        if len(set(self.billed[larger].tolist())) == 1:
            self.pay([claim.payment], (started or larger)[:1])
        else:
            self._doubt(
                claim, (larger or bills)[:_SHOWN] or claim.bills[-1:], Message("no_sum" if bills else "bill_is_paid")
            )
