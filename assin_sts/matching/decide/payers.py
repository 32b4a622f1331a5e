"""Who made each payment, and which of that payer's bills it may pay."""

import re

import numpy as np

from assin_sts.matching.candidates.index import Index
from assin_sts.matching.compare.rows import naming_words
from assin_sts.matching.decide.books import Books
from assin_sts.matching.decide.ledger import Claim, Ledger
from assin_sts.matching.decide.verdicts import Verdicts
from assin_sts.matching.pairs import Pairs, list_sum
from assin_sts.matching.schema.kinds.base import Role
from assin_sts.matching.schema.rows import Rows
from assin_sts.runtime.arrays import codes_of
from assin_sts.text.normalisation import fold

_RETURN = re.compile(r"devol|estorn|return|refund|revers")
Claims = dict[int, list[Claim]]  # by payer, in the order of their dates


def payer_probability(pairs: Pairs, books: Books, index: Index) -> np.ndarray:
    """For each pair, that its bill's payer made the payment.

    The name shows that, or an amount that fits does. A line that names nobody has no payer.
    """
    is_allowed = pairs["is_identified"] | (pairs.get("memory.is_recalled") > 0)
    is_allowed |= ~pairs["text.is_silent"] | (not index.texts)
    for name, comparison in index.schema.comparisons.items():
        if comparison.role is not Role.DETAIL:
            is_allowed &= ~comparison.vetoes(pairs[f"{name}.level"])
    payer = np.unique(codes_of(pairs.left, books.payer[pairs.right]), return_inverse=True)[1]
    fitting = pairs["probability"] * ~pairs["is_vetoed"] * is_allowed
    nothing_fits = (1 - list_sum(pairs.left, fitting)).clip(0)
    by_name = list_sum(payer, pairs["identity"] * is_allowed)
    return np.asarray(list_sum(payer, fitting) + nothing_fits * by_name)


def claims_of(known: Pairs, verdicts: Verdicts, books: Books, rows: Rows, index: Index) -> Claims:
    """`known` has a pair of each payment with one of its payer's bills."""
    by_age = np.lexsort((books.bills.order, books.payer))
    by_age = by_age[books.bills.cents[by_age] != 0]
    starts = np.searchsorted(books.payer[by_age], np.arange(books.payer.max() + 2))
    labelled: dict[int, dict[int, bool]] = {}
    for payment, bill, same in zip(*(values.tolist() for values in verdicts[:3]), strict=True):
        labelled.setdefault(payment, {})[bill] = same
    known = known.take(np.argsort(books.payments.order[known.left]))
    payments = known.left.tolist(), books.payer[known.right].tolist(), known.get("memory.decides")
    claims: Claims = {}
    for payment, payer, is_by_alias in zip(*payments, strict=True):
        own = by_age[starts[payer] : starts[payer + 1]]
        bills, named = _possible_bills(payment, own, books, rows, index)
        labels = labelled.get(payment, {})
        confirmed = [bill for bill, same in labels.items() if same]
        if labels:
            bills = np.append(bills[~np.isin(bills, list(labels))], confirmed).astype(int)
            bills = bills[np.argsort(books.bills.order[bills])]
        is_named = np.isin(bills, [*named, *confirmed])
        claim = Claim(payment, bills, is_named, confirmed, is_by_alias=bool(is_by_alias))
        claims.setdefault(payer, []).append(claim)
    return claims


def _possible_bills(
    payment: int, bills: np.ndarray, books: Books, rows: Rows, index: Index
) -> tuple[np.ndarray, list[int]]:
    """Those that no tolerance rules out, and those whose number the payment gives."""
    named = []
    for name, comparison in index.schema.comparisons.items():
        # A document names the payer, and not the bill. The ledger itself weighs the amounts.
        is_reference = comparison.role is Role.IDENTITY and not comparison.tells_namesakes_apart
        if is_reference or (comparison.field.tolerance and name != books.amount):
            values = rows.values[name], index.rows.values[name]
            level = comparison.compare(*values, np.full(len(bills), payment), bills).level
            if is_reference:
                named += bills[level == 0].tolist() or bills[level == 1].tolist()
            bills = bills[~comparison.vetoes(level)]
    return bills, named


def take_back_returns(ledger: Ledger, claims: Claims, texts: list[str]) -> None:
    """A debit returns an earlier payment of its amount, if it names that payer or says so."""
    payers = {claim.payment: payer for payer, own in claims.items() for claim in own}
    by_amount: dict[int, list[int]] = {}
    for payment in payers:
        by_amount.setdefault(int(ledger.paid[payment]), []).append(payment)
    day = ledger.days[0]
    for back in np.flatnonzero(ledger.paid < 0).tolist():
        equal = by_amount.get(-int(ledger.paid[back]), [])
        earlier = [one for one in equal if ledger.paid[one] and not day[one] > day[back]]
        words = naming_words(texts[back])
        if back in payers:
            earlier = [one for one in earlier if payers[one] == payers[back]]
        elif not _RETURN.search(fold(texts[back])):
            continue
        elif not all(map(_RETURN.match, words)):
            earlier = [one for one in earlier if words & naming_words(texts[one])]
        if len({payers[one] for one in earlier}) == 1:
            ledger.take_back(earlier[-1], back)
