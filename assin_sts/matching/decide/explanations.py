"""The ways to explain one payment by its payer's bills, each with its evidence in log odds.

Each way has a prior, and says how likely this very amount is, against an amount that has nothing to
do with the bills. The dates and a reference say how likely each bill is to be meant. All amounts
are whole cents, and a credit note is negative.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import combinations
from typing import NamedTuple

import numpy as np

from assin_sts.matching.decide.sums import find_sums
from assin_sts.matching.pairs import AMOUNT, DATES, OTHER_WAYS, REFERENCE


class Way(Enum):
    """The value is the share of a known payer's payments that a bookkeeper would explain so."""

    ONE_BILL = 0.6
    SUM = 0.1
    INSTALMENTS = 0.07
    CLOSE = 0.08  # a fee, a discount or a fine, within the tolerance
    LATE = 0.05
    PART = 0.06
    AGAIN = 0.03  # a closed bill is paid a second time


NO_EXPLANATION = 0.004
_SPREAD = 4  # unrelated amounts lie evenly over this range of natural logarithms
_ROUNDINGS = (10_000, 1000, 100, 1)  # each is taken to be as frequent as the others
_FINE, _MONTHLY_INTEREST = 0.02, 0.01  # the usual terms in Brazil
_OTHER_TERMS = 1.5  # a late payment may carry this many times the usual charges
_ROUNDED_CHARGES = 0.15
_BANK_FEE = 1000  # cents
_FRACTIONS = (2, 3, 4)  # a part payment is often one of these, and else any amount
_EXACT_SHARE = 0.4  # of parts, fees and late payments, those that have their usual size
# From days after a bill's date to how likely a payment is then. An early one is the least likely.
_DAYS, _TIMELINESS = (-120, -45, -10, 5, 45, 365), (0.003, 0.05, 1, 1, 0.3, 0.05)
_NAMED = 1000  # how much likelier the bill is whose number the payment gives
_FEW_BILLS = 6  # among more, some set nearly always comes within the tolerance
_PARTNER_PAYMENTS = 8  # that are tried as further instalments
_KEPT = 4  # bills for each way


class Explanation(NamedTuple):
    way: Way
    bills: list[int]
    evidence: dict[str, float]
    others: tuple[int, ...] = ()  # further payments that belong to it

    @property
    def odds(self) -> float:
        return float(np.exp(sum(self.evidence.values())))


def weighed(found: list[Explanation]) -> list[Explanation]:
    """The best first, with odds against all the others. Those that close the same bills are one."""
    bookings: dict[object, list[Explanation]] = {}
    for one in sorted(found, key=lambda one: -one.odds):
        closes_now = one.way not in (Way.PART, Way.AGAIN, Way.INSTALMENTS)
        bookings.setdefault((*one.bills, closes_now), []).append(one)
    total, ranked = 1 + sum(one.odds for one in found), []
    for best, *alike in bookings.values():
        odds = best.odds + sum(one.odds for one in alike)
        against = np.log(odds / best.odds / max(total - odds, 1))
        ranked.append(best._replace(evidence=best.evidence | {OTHER_WAYS: against}))
    return sorted(ranked, key=lambda one: -one.odds)


@dataclass
class Case:
    """One payment. Each array has a value for each bill that it may pay, the oldest first."""

    amount: int
    bills: np.ndarray
    balance: np.ndarray
    tolerance: np.ndarray
    days_late: np.ndarray  # NaN if a date is missing
    is_named: np.ndarray
    paid_before: np.ndarray  # what a closed bill got, or 0

    def __post_init__(self) -> None:
        timeliness = np.nan_to_num(np.interp(self.days_late, _DAYS, _TIMELINESS), nan=1)
        reference = np.where(self.is_named, _NAMED, 1.0)
        is_open = self.balance > 0
        total = (timeliness * reference)[is_open].sum() or 1
        # A payment that fits a bill by its amount is doubted by its date, even with no other bill.
        by_date = timeliness / max(
            timeliness[is_open].sum(), timeliness.max(initial=0) ** 0.5, 1e-9
        )
        by_both = timeliness * reference / total * min(by_date[is_open].sum() or 1, 1)
        self._by_date, self._by_reference = by_date, by_both / by_date

    @property
    def _chance(self) -> float:
        """Of exactly this amount, if it has nothing to do with the bills."""
        step = next(step for step in _ROUNDINGS if self.amount % step == 0)
        return min(step / len(_ROUNDINGS) / (_SPREAD * self.amount), 0.05)

    def _within(self, width: np.ndarray) -> np.ndarray:
        """The likelihood ratio of an amount that may be anywhere in a range of so many cents."""
        return np.asarray(_SPREAD * self.amount / np.maximum(width, 1))

    def _charged(self, width: np.ndarray) -> np.ndarray:
        """The same for a charge.

        It seldom leaves a round amount, as a person who chooses one does.
        """
        by_cents = 1 / np.maximum(width, 1) / self._chance
        return np.asarray(
            (1 - _ROUNDED_CHARGES) * by_cents + _ROUNDED_CHARGES * self._within(width)
        )

    def _explanation(
        self, way: Way, places: list[int], ratio: float, others: tuple[int, ...] = ()
    ) -> Explanation:
        first = max(places, key=lambda place: self._by_date[place] * self._by_reference[place])
        evidence = {
            AMOUNT: np.log(way.value * ratio / NO_EXPLANATION),
            DATES: np.log(self._by_date[first]),
            REFERENCE: np.log(self._by_reference[first]),
        }
        return Explanation(way, self.bills[places].tolist(), evidence, others)

    def _of_single_bills(
        self, way: Way, ratio: np.ndarray, sizes: np.ndarray
    ) -> Iterator[Explanation]:
        """Bills of one size cannot be told apart, so they are paid from the oldest on."""
        places = np.flatnonzero(ratio > 0)
        if not len(places):
            return
        _, first, group = np.unique(
            2 * sizes[places] + self.is_named[places], return_index=True, return_inverse=True
        )
        by_date = np.bincount(group, self._by_date[places])
        odds = by_date * self._by_reference[places[first]] * ratio[places[first]]
        for rank, best in enumerate(np.argsort(-odds, kind="stable")[:_KEPT].tolist()):
            place = int(places[first[best]])
            found = self._explanation(way, [place], ratio[place])
            # The last one that is kept stands for all the rest.
            rest = np.sort(odds)[: 1 - _KEPT].sum() / odds[best] if rank == _KEPT - 1 else 1
            found.evidence[DATES] = np.log(by_date[best] * rest)
            yield found

    def exact(self) -> list[Explanation]:
        ratio = (self.balance == self.amount) / self._chance
        return list(self._of_single_bills(Way.ONE_BILL, ratio, self.balance))

    def inexact(self, billed: np.ndarray) -> list[Explanation]:
        amount, balance, is_open = self.amount, self.balance, self.balance > 0
        gap = amount - balance
        close = (
            (np.abs(gap) <= self.tolerance) * (1 - _EXACT_SHARE) * self._charged(2 * self.tolerance)
        )
        close += (
            (np.abs(gap) <= np.minimum(self.tolerance, _BANK_FEE))
            * _EXACT_SHARE
            * self._charged(np.array(2 * _BANK_FEE))
        )
        days = np.nan_to_num(self.days_late).clip(0)
        charges = balance * (_FINE + _MONTHLY_INTEREST * days / 30) * (days > 0)
        a_day = balance * _MONTHLY_INTEREST / 30 + 1  # banks count the days in several ways
        late = (
            (gap <= _OTHER_TERMS * charges)
            * (1 - _EXACT_SHARE)
            * self._charged(_OTHER_TERMS * charges)
        )
        late += (
            (np.abs(gap - charges) <= a_day) * (days > 0) * _EXACT_SHARE * self._charged(2 * a_day)
        )
        is_fraction = np.any(
            [np.abs(amount * parts - billed) < parts for parts in _FRACTIONS], axis=0
        )
        part = (1 - _EXACT_SHARE) * self._within(balance).clip(
            1
        ) + is_fraction * _EXACT_SHARE / len(_FRACTIONS) / self._chance
        found = [
            *self._of_single_bills(Way.CLOSE, close * is_open * (gap != 0), balance),
            *self._of_single_bills(Way.LATE, late * is_open * (gap > 0), balance),
            *self._of_single_bills(Way.PART, part * is_open * (gap < 0), billed),
        ]
        again = np.flatnonzero(self.paid_before == amount)
        if len(again) and not (balance == amount).any():
            evidence = {AMOUNT: np.log(Way.AGAIN.value / self._chance / NO_EXPLANATION)}
            found.append(Explanation(Way.AGAIN, self.bills[again[-1:]].tolist(), evidence))
        return found

    def sums(self) -> Iterator[Explanation]:
        """Credit notes are taken off all together, or one alone, or not at all."""
        credits = np.flatnonzero(self.balance < 0).tolist()
        for taken in dict.fromkeys([(), tuple(credits), *((one,) for one in credits[:_FEW_BILLS])]):
            total = self.amount - int(self.balance[list(taken)].sum())
            sets, is_sure = find_sums(self.balance, total, total)
            oldest = np.flatnonzero(self.balance.clip(0).cumsum() == total)[:1]
            if not sets and len(oldest):
                sets, is_sure = [np.flatnonzero(self.balance[: oldest[0] + 1] > 0).tolist()], True
            if taken and (equal := np.flatnonzero(self.balance == total)[:1].tolist()):
                sets, is_sure = [equal], True
            ratio = (
                1 / self._chance
                if is_sure or (len(sets) > 1 and len(self.bills) <= _FEW_BILLS)
                else 1
            )
            for own in (one for one in sets if len(one) + len(taken) > 1):
                yield self._explanation(Way.SUM, [*taken, *own], ratio)
        if len(self.bills) <= _FEW_BILLS:
            reach = int(self.tolerance.max(initial=0))
            for own in find_sums(self.balance, self.amount - reach, self.amount + reach).sets:
                if self.balance[own].sum() != self.amount:
                    yield self._explanation(
                        Way.SUM, own, Way.CLOSE.value * float(self._within(np.array(2 * reach)))
                    )

    def instalments(self, others: dict[int, int]) -> Iterator[Explanation]:
        """`others` has the amounts of the payer's later payments that nothing explains yet."""
        later = list(others)[:_PARTNER_PAYMENTS]
        sets = [own for size in (1, 2, 3) for own in combinations(later, size)]
        totals = self.amount + np.array(
            [sum(others[one] for one in own) for own in sets], dtype=np.int64
        )
        for number in np.flatnonzero(np.isin(totals, self.balance))[:1].tolist():
            ratio = (self.balance == totals[number]) / self._chance / len(sets)
            for found in self._of_single_bills(Way.INSTALMENTS, ratio, self.balance):
                yield found._replace(others=sets[number])
