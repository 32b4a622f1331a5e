"""Settle a statement against open bills.

The matcher says who paid, and the ledger says which bills.
"""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from assin_sts.matching.candidates.index import Index
from assin_sts.matching.compare.rows import naming_words, value_columns
from assin_sts.matching.decide.books import Books
from assin_sts.matching.decide.cutoffs import Policy
from assin_sts.matching.decide.ledger import Claim, Ledger
from assin_sts.matching.decide.links import MATCH, NONE, REVIEW, Links, with_probabilities
from assin_sts.matching.decide.partners import ranked
from assin_sts.matching.decide.verdicts import UNLABELLED, Verdicts
from assin_sts.matching.pairs import AMOUNT, DATES, OTHER_WAYS, PAYER, REFERENCE, Pairs, list_sum
from assin_sts.matching.schema.kinds.base import Role
from assin_sts.matching.schema.rows import Rows
from assin_sts.messages import Message
from assin_sts.runtime.arrays import codes_of, group_any, look_up, opens_group, rank_in_group
from assin_sts.runtime.notices import progress
from assin_sts.text.normalisation import fold

_RETURN = re.compile(r"devol|estorn|return|refund|revers")
_UNEXPLAINED = -3  # log odds of a bill whose amount fits the payment in no way


class Settlement(NamedTuple):
    links: Links
    ledger: Ledger
    books: Books


def settle(
    pairs: Pairs, verdicts: Verdicts, policy: Policy, books: Books, rows: Rows, index: Index
) -> Settlement:
    pairs = ranked(pairs, verdicts, policy.scale, index.blocker.ranks)
    pairs = pairs.with_columns({"payer": _payer_probability(pairs, books, index)})
    may_be_shown = (rank_in_group(pairs.left) < policy.top) | (
        pairs["payer"] >= policy.cutoffs.review
    )
    pairs = pairs.take(
        may_be_shown | (pairs["label"] != UNLABELLED) | (pairs[f"{books.amount}.level"] == 0)
    )
    least = max(policy.cutoffs.match, policy.min_precision or 0, 0.5001)
    is_known = (pairs["label"] == 1) | (
        (pairs["payer"] >= least) & (list_sum(pairs.left, pairs["label"] == 1) == 0)
    )
    known = pairs.take(is_known)
    # A pair of each payment with one of its payer's bills.
    known = known.take(opens_group(known.left))
    ledger = _open_ledger(books, known)
    claims = _claims(known, verdicts, books, rows, index)
    _take_back_returns(ledger, claims, rows)
    with progress(None, "Settling", total=len(known), unit=" payments") as bar:
        for own in claims.values():
            ledger.settle(own, bar.update)
    pairs = _with_entries(pairs, known, ledger, verdicts, rows, index)
    return Settlement(_decided(pairs, ledger, books, verdicts, policy), ledger, books)


def _payer_probability(pairs: Pairs, books: Books, index: Index) -> np.ndarray:
    """For each pair, that its bill's payer made the payment: by the name, or by an amount that
    fits.

    A line that names nobody has no payer. Its amount alone is worth a question.
    """
    is_allowed = np.ones(len(pairs), dtype=bool)
    for name, comparison in index.schema.comparisons.items():
        if comparison.role is not Role.DETAIL:
            is_allowed &= ~comparison.vetoes(pairs[f"{name}.level"])
    is_allowed &= (
        ~pairs["text.is_silent"]
        | pairs["is_identified"]
        | (pairs.get("memory.is_recalled") > 0)
        | (not index.texts)
    )
    payer = np.unique(codes_of(pairs.left, books.payer[pairs.right]), return_inverse=True)[1]
    fitting = pairs["probability"] * ~pairs["is_vetoed"] * is_allowed
    by_name = list_sum(payer, pairs["identity"] * is_allowed)
    return np.asarray(
        list_sum(payer, fitting) + (1 - list_sum(pairs.left, fitting)).clip(0) * by_name
    )


def _open_ledger(books: Books, known: Pairs) -> Ledger:
    """The bills' usual sign counts as positive, and so does that of most payments of
    known payers.
    """
    paid, billed = books.payments.cents, books.bills.cents
    billed = billed * (-1 if np.sign(billed).sum() < 0 else 1)
    agreeing = np.sign(paid[known.left]) * np.sign(billed[known.right])
    direction = np.sign(agreeing.sum()) or np.sign(np.sign(paid[known.left])[:1].sum()) or 1
    return Ledger(paid * direction, billed, (books.payments.day, books.bills.day), books.tolerance)


def _claims(
    known: Pairs, verdicts: Verdicts, books: Books, rows: Rows, index: Index
) -> dict[int, list[Claim]]:
    """By payer, in the order of their dates."""
    by_age = np.lexsort((books.bills.order, books.payer))
    by_age = by_age[books.bills.cents[by_age] != 0]
    starts = np.searchsorted(books.payer[by_age], np.arange(books.payer.max() + 2))
    labelled: dict[int, dict[int, bool]] = {}
    for payment, bill, same in zip(*(values.tolist() for values in verdicts[:3]), strict=True):
        labelled.setdefault(payment, {})[bill] = same
    # A document names the payer, and not the bill. The ledger itself weighs the amounts.
    comparisons = {
        name: one
        for name, one in index.schema.comparisons.items()
        if (one.role is Role.IDENTITY and not one.tells_namesakes_apart)
        or (one.field.tolerance and name != books.amount)
    }
    is_by_alias = known.get("memory.decides")
    claims: dict[int, list[Claim]] = {}
    for place in map(int, np.argsort(books.payments.order[known.left])):
        payment, payer = int(known.left[place]), int(books.payer[known.right[place]])
        bills = by_age[starts[payer] : starts[payer + 1]]
        labels = labelled.get(payment, {})
        confirmed = [bill for bill, same in labels.items() if same]
        is_named, is_out = np.zeros((2, len(bills)), dtype=bool)
        for name, comparison in comparisons.items():
            level = comparison.compare(
                rows.values[name], index.rows.values[name], np.full(len(bills), payment), bills
            ).level
            is_out |= comparison.vetoes(level)
            if comparison.role is Role.IDENTITY:
                is_named |= (level == 0) if (level == 0).any() else (level == 1)
        if labels:
            is_out = np.isin(bills, [bill for bill in labels if bill not in confirmed]) | (
                is_out & ~np.isin(bills, confirmed)
            )
        others = np.array([bill for bill in confirmed if bill not in bills], dtype=int)
        bills, is_named = (
            np.append(bills[~is_out], others),
            np.append(is_named[~is_out], others >= 0),
        )
        claims.setdefault(payer, []).append(
            Claim(payment, bills, is_named, confirmed, bool(is_by_alias[place]))
        )
    return claims


def _take_back_returns(ledger: Ledger, claims: dict[int, list[Claim]], rows: Rows) -> None:
    """A debit sends back an earlier payment of its amount: if it names that payer, or says that it
    is a return.
    """
    payers = {claim.payment: payer for payer, own in claims.items() for claim in own}
    by_amount: dict[int, list[int]] = {}
    for own in claims.values():
        for claim in own:
            if ledger.paid[claim.payment] > 0:
                by_amount.setdefault(int(ledger.paid[claim.payment]), []).append(claim.payment)
    for back in np.flatnonzero(ledger.paid < 0).tolist():
        day = ledger.days[0]
        earlier = [
            one
            for one in by_amount.get(-int(ledger.paid[back]), ())
            if ledger.paid[one] and not day[one] > day[back]
        ]
        if back in payers:
            earlier = [one for one in earlier if payers[one] == payers[back]]
        elif _RETURN.search(fold(rows.texts[back])):
            words = naming_words(rows.texts[back])
            earlier = [
                one for one in earlier if words & naming_words(rows.texts[one])
            ] or earlier * all(map(_RETURN.match, words))
        else:
            continue
        if len({payers[one] for one in earlier}) == 1:
            ledger.take_back(earlier[-1], back)


def _with_entries(
    pairs: Pairs, known: Pairs, ledger: Ledger, verdicts: Verdicts, rows: Rows, index: Index
) -> Pairs:
    """The pairs that the ledger speaks of get its evidence, in place of the matcher's."""
    keys = sorted(ledger.entries)
    left, right = np.array(keys, dtype=int).reshape(-1, 2).T
    own = replace(known.take(np.searchsorted(known.left, left)), right=right)
    label, is_example = verdicts.of_pairs(left, right)
    columns = value_columns(index, rows, own) | {
        "label": label,
        "is_example": is_example,
        "tied": np.zeros(len(own), bool),
    }
    evidence = [ledger.entries[key].evidence or {AMOUNT: _UNEXPLAINED} for key in keys]
    terms = {
        name: np.array([one.get(name, 0) for one in evidence], float)
        for name in (AMOUNT, DATES, REFERENCE, OTHER_WAYS)
    }
    # Both the payer and the explanation must be right.
    payer = np.where(
        list_sum(pairs.left, pairs["label"] == 1)[np.searchsorted(pairs.left, left)] > 0,
        1,
        own["payer"],
    )
    of_bills = sum(terms.values(), np.zeros(len(own)))
    terms[PAYER] = logit((payer / (1 + np.exp(-of_bills))).clip(1e-9, 1 - 1e-9)) - of_bills
    own = replace(
        own.with_columns(columns | {"is_noted": np.ones(len(own), bool)}), contributions=terms
    )
    return Pairs.joined([pairs.take(look_up(own.codes, pairs.codes) < 0), own])


def _decided(
    pairs: Pairs, ledger: Ledger, books: Books, verdicts: Verdicts, policy: Policy
) -> Links:
    left, right, label, is_noted = pairs.left, pairs.right, pairs["label"], pairs["is_noted"]
    keys = list(zip(left[is_noted].tolist(), right[is_noted].tolist(), strict=True))
    is_match = np.zeros(len(pairs), dtype=bool)
    is_match[is_noted] = [key in ledger.settled for key in keys]
    is_done = group_any(left[is_match], len(ledger.paid))[left] | (list_sum(left, label == 1) > 0)
    pairs = with_probabilities(pairs, policy.scale, is_out=is_done & ~is_match)
    is_money = (ledger.paid[left] > 0) | books.payments.is_unread[left]
    is_owed = (ledger.balance[right] > 0) | books.bills.is_unread[right]
    merit = np.maximum(pairs["probability"], pairs["payer"] * (list_sum(left, is_noted) == 0))
    # If no name says who paid, an equal amount is worth a question.
    is_nameless = pairs["text.is_silent"] | (list_sum(left, pairs.get("memory.decides")) > 0)
    merit = np.maximum(merit, is_nameless & (pairs[f"{books.amount}.level"] == 0))
    is_open = (
        is_money & is_owed & ~is_done & (label == UNLABELLED) & (merit >= policy.cutoffs.review)
    )
    decision = np.select([is_match, is_noted | is_open], [MATCH, REVIEW], NONE)
    rank = np.where(is_match, books.bills.order[right], -pairs["probability"])
    order = np.lexsort((rank, ~is_noted, -decision, left))
    pairs = pairs.with_columns({"decision": decision, "tied": pairs["tied"] & is_open}).take(order)
    pairs = pairs.take(
        (rank_in_group(left) < policy.top)
        | pairs["is_noted"]
        | (pairs["label"] == 1)
        | verdicts.refuses(pairs)
    )
    notes = {}
    for place, (payment, bill) in enumerate(
        zip(pairs.left.tolist(), pairs.right.tolist(), strict=True)
    ):
        if entry := ledger.entries.get((payment, bill)):
            notes[place] = entry.note
        elif payment in ledger.returned:
            notes[place] = ledger.returned[payment]
        elif books.payments.is_excluded[payment]:
            notes[place] = Message("no_transaction")
        elif books.payments.is_unread[payment] or books.bills.is_unread[bill]:
            notes[place] = Message("amount_is_missing")
        elif books.bills.is_excluded[bill]:
            notes[place] = Message("bill_is_closed")
    return Links(pairs, policy.cutoffs, policy.scale, notes)
